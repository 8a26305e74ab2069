import { History } from "lucide-react";
import type { ReactNode } from "react";

import { api, type Schemas } from "../../api/client";
import { count, fromNow, percent, words } from "../../lib/format";
import { Card, Empty, LinkButton, Loaded, Notice } from "../../ui";
import { Legend, RateChart, ROW_COLOURS, RowsChart } from "../charts/Charts";
import { Drift } from "../Drift";
import { runView } from "../parts/addresses";
import { firstFew } from "../../lib/lists";
import { RowStats, Stat, Stats } from "../parts/Stats";
import { RunsTable } from "../RunsTable";
import { CheckTrends } from "./CheckTrends";

const RECENT_RUNS = 8;

/** A table over time. `firstStep` is offered while it has no run. */
export function TableResults({ table, firstStep }: { table: string; firstStep?: ReactNode }) {
  const params = { path: { table } };
  const history = api.useQuery("get", "/api/v1/tables/{table}/history", { params });
  const standing = api.useQuery("get", "/api/v1/tables/{table}/standing", { params }).data;
  const allRuns = (
    <LinkButton small variant="ghost" to={`/runs?${new URLSearchParams({ table }).toString()}`}>
      See all
    </LinkButton>
  );
  return (
    <Loaded query={history}>
      {({ runs }) => (
        <>
          {standing && <Latest standing={standing} />}
          {runs.length === 0 ? (
            <Empty icon={History} title="No results yet" action={firstStep}>
              Scores, trends and failing rows appear here once the table has approved checks and has run.
            </Empty>
          ) : (
            <>
              <Trends runs={runs.filter(({ partial }) => !partial)} />
              <CheckTrends table={table} />
              <Drift table={table} />
              <Card title="Recent runs" actions={allRuns} flush>
                <RunsTable runs={runs.slice(-RECENT_RUNS).reverse()} />
              </Card>
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function Latest({ standing: { table, health, reasons, latest, failed_job } }: { standing: Schemas["TableStanding"] }) {
  const open = latest && failed_job == null && (
    <LinkButton small to={runView(latest.run_id, table)}>
      Open the run
    </LinkButton>
  );
  return (
    <>
      {reasons.length > 0 && (
        <Notice tone="bad" action={open}>
          <strong>{words(health)}:</strong> {firstFew(reasons, 3, "; ")}
          {latest && failed_job != null && <span className="hint">The figures below are from an earlier run.</span>}
        </Notice>
      )}
      {latest && (
        <Stats>
          <Stat label="Score" note={`run ${fromNow(latest.started_at)}`}>
            {percent(latest.score)}
          </Stat>
          <Stat label="Failing checks" note={`of ${count(latest.checks)}`} tone={latest.failing > 0 && "bad"}>
            {count(latest.failing)}
          </Stat>
          <RowStats rows={latest.rows} />
        </Stats>
      )}
    </>
  );
}

function Trends({ runs }: { runs: Schemas["RunEntry"][] }) {
  const points = runs.map(({ run_id, table, started_at, score, gate, rows }) => ({
    time: started_at,
    to: runView(run_id, table),
    rate: score,
    bad: gate === "blocked",
    ...rows,
    facts: {
      Gate: words(gate),
      Score: percent(score),
      Staged: count(rows?.staged),
      Filtered: count(rows?.filtered),
      Accepted: count(rows?.accepted),
      Rejected: count(rows?.rejected),
    },
  }));
  return (
    <div className="halves">
      <Card title="Score by run" actions={<Legend colours={{ blocked: "var(--chart-bad)" }} />}>
        <RateChart label="Score by run" points={points} />
      </Card>
      <Card title="Rows by run" actions={<Legend colours={ROW_COLOURS} />}>
        <RowsChart label="Rows by run" points={points} />
      </Card>
    </div>
  );
}
