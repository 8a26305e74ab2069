import clsx from "clsx";
import type { ReactNode } from "react";

import type { Schemas } from "../../api/client";
import { count, percent } from "../../lib/format";

export function Stats({ children }: { children: ReactNode }) {
  return <dl className="stats">{children}</dl>;
}

interface StatProps {
  label: string;
  note?: ReactNode;
  tone?: "bad" | false;
  children: ReactNode;
}

export function Stat({ label, note, tone, children }: StatProps) {
  return (
    <div>
      <dt>{label}</dt>
      <dd className={clsx("stat-value", tone && `text-${tone}`)}>{children}</dd>
      {note && <dd className="hint">{note}</dd>}
    </div>
  );
}

/** What became of every row. The last three add up to the first. */
export function RowStats({ rows }: { rows: Schemas["RowCounts"] | null | undefined }) {
  const share = (part: number | undefined) => rows?.staged && part !== undefined && percent(part / rows.staged);
  return (
    <>
      <Stat label="Staged" note={rows ? "rows read" : "the source was not read"}>
        {count(rows?.staged)}
      </Stat>
      <Stat label="Filtered" note={share(rows?.filtered) || undefined}>
        {count(rows?.filtered)}
      </Stat>
      <Stat label="Accepted" note={share(rows?.accepted) || undefined}>
        {count(rows?.accepted)}
      </Stat>
      <Stat label="Rejected" note={share(rows?.rejected) || undefined} tone={!!rows?.rejected && "bad"}>
        {count(rows?.rejected)}
      </Stat>
    </>
  );
}
