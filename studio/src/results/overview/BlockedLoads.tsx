import { ShieldCheck } from "lucide-react";
import { Link } from "react-router";

import type { Schemas } from "../../api/client";
import { Card, Empty, LinkButton, Time } from "../../ui";
import { runView } from "../parts/addresses";
import { firstFew } from "../../lib/lists";

const MOST_SHOWN = 5;

export function BlockedLoads({ loads, days }: { loads: Schemas["BlockedLoad"][]; days: number }) {
  const all = (
    <LinkButton small variant="ghost" to="/runs?gate=blocked">
      See all
    </LinkButton>
  );
  return (
    <Card title="Blocked loads" actions={all} flush>
      {loads.length === 0 ? (
        <Empty icon={ShieldCheck} title={`No load was blocked in ${days} days`} />
      ) : (
        <ul className="feed">
          {loads.slice(0, MOST_SHOWN).map(({ run_id, table, reasons, started_at }) => (
            <li key={`${run_id} ${table}`}>
              <div className="grow">
                <Link to={runView(run_id, table)}>{table}</Link>
                <span className="hint">{firstFew(reasons, 2, "; ")}</span>
              </div>
              <Time time={started_at} />
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
