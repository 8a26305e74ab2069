import { Activity } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "../api/client";
import { words } from "../lib/format";
import { Card, Empty, Loaded, Pager, Prose, Time } from "../ui";
import { runView } from "./parts/addresses";

const RUNS = 30;
const PAGE = 5;

/** Sudden changes in one table, or in all. */
export function Drift({ table }: { table?: string }) {
  const [offset, setOffset] = useState(0);
  const drift = api.useQuery("get", "/api/v1/drift", { params: { query: { table, runs: RUNS, limit: PAGE, offset } } });
  return (
    <Card flush title="Drift" actions={<span className="hint">Sudden changes in the last {RUNS} runs</span>}>
      <Loaded query={drift}>
        {({ items, total }) =>
          total === 0 ? (
            <Empty icon={Activity} title="Nothing changed suddenly" />
          ) : (
            <>
              <ul className="feed" aria-label="Drift">
                {items.map((it, index) => (
                  <li key={index}>
                    <div className="grow">
                      <Link to={runView(it.run_id, it.table)}>{table ? words(it.kind) : it.table}</Link>
                      <span className="hint">
                        <Prose text={it.message} />
                      </span>
                    </div>
                    <Time time={it.at} />
                  </li>
                ))}
              </ul>
              <Pager paging={{ limit: PAGE, offset, setOffset }} total={total} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
