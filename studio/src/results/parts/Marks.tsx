import { Link } from "react-router";

import type { Schemas } from "../../api/client";
import { percent, words } from "../../lib/format";
import { links } from "../../lib/links";
import { Badge, type Tone } from "../../ui";
import { type Bar, barText } from "./vocabulary";

const HEALTH: Record<Schemas["Health"], { tone: Tone; title: string }> = {
  passing: { tone: "good", title: "Every check passed" },
  unchecked: { tone: "neutral", title: "It has not been run" },
  failing: { tone: "warn", title: "A check failed, and the gate is open" },
  blocked: { tone: "bad", title: "The gate is blocked, so nothing is published" },
  error: { tone: "bad", title: "It could not be read, evaluated or delivered" },
};

export function HealthBadge({ health }: { health: Schemas["Health"] }) {
  return <Badge {...HEALTH[health]}>{words(health)}</Badge>;
}

export function BarBadge({ bar }: { bar: Bar }) {
  const text = barText(bar);
  if (!text) return <span className="muted">–</span>;
  const title = bar.max_failed == null ? "The share of rows that must not fail" : "The rows that may fail";
  return <Badge title={title}>{text}</Badge>;
}

/** Rows without a verdict don't fail, so their share always stands beside the rate. */
export function PassRate(props: { check: { pass_rate?: number | null; unknown: number; evaluated: number } }) {
  const { pass_rate, unknown, evaluated } = props.check;
  return (
    <>
      {percent(pass_rate, 2)}
      {unknown > 0 && <span className="hint">{percent(unknown / evaluated)} unknown</span>}
    </>
  );
}

export function TableLink({ table }: { table: string }) {
  return (
    <Link className="name" to={links.table(table)}>
      {table}
    </Link>
  );
}
