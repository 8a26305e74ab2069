import { keepPreviousData } from "@tanstack/react-query";
import { LayoutDashboard } from "lucide-react";

import { api, type Schemas } from "../../api/client";
import { count, percent, plural } from "../../lib/format";
import { Card, Empty, LinkButton, Loaded, Page, Segmented } from "../../ui";
import { Legend, RateChart } from "../charts/Charts";
import { Drift } from "../Drift";
import { useQueryChoice } from "../../lib/lists";
import { Stat, Stats } from "../parts/Stats";
import { BlockedLoads } from "./BlockedLoads";
import { ByOwner, BySeverity } from "./Groups";
import { Standings } from "./Standings";

const PERIODS = ["7", "30", "90"] as const;

export function OverviewPage() {
  const [period = "30", setPeriod] = useQueryChoice("days", PERIODS);
  const days = Number(period);
  const overview = api.useQuery(
    "get",
    "/api/v1/overview",
    { params: { query: { days } } },
    { placeholderData: keepPreviousData, refetchInterval: 60_000 },
  );
  const options = PERIODS.map((value) => ({ value, label: `${value} days` }));
  return (
    <Page title="Overview" actions={<Segmented label="Period" value={period} onChange={setPeriod} options={options} />}>
      <Loaded query={overview}>
        {(data) =>
          data.tables.total === 0 ? (
            <Empty
              icon={LayoutDashboard}
              title="No table is monitored yet"
              action={<LinkButton to="/tables">Go to the tables</LinkButton>}
            >
              Register a table and apply rules to it. Its scores appear here once it has run.
            </Empty>
          ) : (
            <>
              <Totals overview={data} days={days} />
              <div className="halves">
                <Trend trend={data.trend} />
                <BySeverity groups={data.by_severity} />
              </div>
              <Standings days={days} owners={data.by_owner.flatMap(({ owner }) => owner ?? [])} />
              <div className="halves">
                <BlockedLoads loads={data.blocked_loads} days={days} />
                <Drift />
              </div>
              <ByOwner groups={data.by_owner} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Totals({ overview: { score, tables, trend }, days }: { overview: Schemas["Overview"]; days: number }) {
  const sum = (field: "runs" | "blocked" | "staged_rows" | "rejected_rows") =>
    trend.reduce((total, day) => total + day[field], 0);
  const stopped = tables.blocked + tables.error;
  const others = (["failing", "unchecked"] as const).filter((health) => tables[health] > 0);
  return (
    <Stats>
      <Stat label="Score" note="mean of the latest runs">
        {percent(score)}
      </Stat>
      <Stat label="Tables passing" note={others.map((health) => `${count(tables[health])} ${health}`).join(", ")}>
        {count(tables.passing)} of {count(tables.total)}
      </Stat>
      <Stat label="Blocked or in error" note="tables, now" tone={stopped > 0 && "bad"}>
        {count(stopped)}
      </Stat>
      <Stat label="Blocked loads" note={`of ${plural(sum("runs"), "run")} in ${days} days`}>
        {count(sum("blocked"))}
      </Stat>
      <Stat label="Rejected rows" note={`of ${count(sum("staged_rows"))} in ${days} days`}>
        {count(sum("rejected_rows"))}
      </Stat>
    </Stats>
  );
}

function Trend({ trend }: { trend: Schemas["TrendDay"][] }) {
  const points = trend.map(({ day, score, runs, blocked, rejected_rows }) => ({
    time: day,
    rate: score,
    bad: blocked > 0,
    facts: { Score: percent(score), Runs: count(runs), Blocked: count(blocked), "Rejected rows": count(rejected_rows) },
  }));
  return (
    <Card title="Score by day" actions={<Legend colours={{ "a load was blocked": "var(--chart-bad)" }} />}>
      <RateChart label="Score by day" points={points} />
    </Card>
  );
}
