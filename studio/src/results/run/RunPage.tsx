import { Outlet, useNavigate } from "react-router";

import { api } from "../../api/client";
import { usePathPart, useQueryState } from "../../lib/address";
import { dateTime } from "../../lib/format";
import { links } from "../../lib/links";
import { useMe } from "../../shell/session";
import { Badge, Empty, Loaded, Page, Select, Tabs } from "../../ui";
import { runView } from "../parts/addresses";
import { HealthBadge } from "../parts/Marks";
import type { RunContext } from "./context";
import { ReplayButton } from "./Replay";

export function RunPage() {
  const id = usePathPart("run");
  const [table] = useQueryState("table");
  const query = api.useQuery("get", "/api/v1/runs/{run}", { params: { path: { run: id } } });
  const run = query.data;
  const part = table ? run?.tables.find(({ report }) => report.name === table) : run?.tables[0];
  if (run && part) return <Run run={run} part={part} />;
  return (
    <Page title="Run" trail={[{ to: "/runs", label: "Runs" }]}>
      <Loaded query={query}>{() => <Empty title="This run has no such table" />}</Loaded>
    </Page>
  );
}

function Run({ run, part }: RunContext) {
  const me = useMe();
  const navigate = useNavigate();
  const table = part.report.name;
  const violations = part.checks.reduce((total, check) => total + check.violations, 0);
  const view = (name: string) => runView(run.run_id, table, name);
  return (
    <Page
      title={dateTime(run.started_at)}
      trail={[
        { to: "/runs", label: "Runs" },
        { to: links.table(table), label: table },
      ]}
      badges={
        <>
          <HealthBadge health={part.health} />
          {!run.finished && <Badge tone="warn">Unfinished</Badge>}
        </>
      }
      actions={
        <>
          {run.tables.length > 1 && (
            <Select
              aria-label="Table"
              value={table}
              onChange={(other) => void navigate(runView(run.run_id, other))}
              options={run.tables.map(({ report }) => report.name)}
            />
          )}
          {part.replayable && me.may("approver") && <ReplayButton table={table} />}
        </>
      }
      tabs={
        <Tabs
          label="Views of the run"
          tabs={[
            { to: view(""), label: "Checks", count: part.checks.length, end: true },
            { to: view("violations"), label: "Failing rows", count: violations },
            { to: view("sources"), label: "Sources and destinations" },
          ]}
        />
      }
    >
      <Outlet key={`${run.run_id} ${table}`} context={{ run, part } satisfies RunContext} />
    </Page>
  );
}
