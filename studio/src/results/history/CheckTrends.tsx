import { keepPreviousData } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Link } from "react-router";

import { api, type Schemas } from "../../api/client";
import { usePaging, useQueryState } from "../../lib/address";
import { count, percent, words } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { Card, DataTable, Dialog, Empty, LinkButton, Loaded, SearchInput, SeverityBadge, StatusBadge } from "../../ui";
import { Legend, RateChart } from "../charts/Charts";
import { type RatePoint, Sparkline } from "../charts/Sparkline";
import { runView } from "../parts/addresses";
import { BarBadge, PassRate } from "../parts/Marks";
import { barText } from "../parts/vocabulary";

type Point = Schemas["CheckPoint"];
type Trend = Schemas["CheckHistory"] & { last: Point };

function rateOf({ pass_rate, threshold, status }: Point): RatePoint {
  return { rate: pass_rate, bar: threshold == null ? null : threshold / 100, bad: status !== "pass" };
}

/** Each check of the latest run against its threshold, over time. */
export function CheckTrends({ table }: { table: string }) {
  const [search, setSearch] = useQueryState("search");
  const [opened, setOpened] = useQueryState("check");
  const paging = usePaging(20);
  const query = { search: useDebounced(search) || undefined, limit: paging.limit, offset: paging.offset };
  const history = api.useQuery(
    "get",
    "/api/v1/tables/{table}/history/checks",
    { params: { path: { table }, query } },
    { placeholderData: keepPreviousData },
  );
  const trends = (history.data?.items ?? []).flatMap((check) =>
    check.points.slice(-1).map((last) => ({ ...check, last })),
  );
  const openTrend = trends.find(({ name }) => name === opened);

  const nameCell = ({ name }: Trend) => (
    <button type="button" className="text-button" onClick={() => setOpened(name, { keepPage: true })}>
      {name}
    </button>
  );
  const failedCell = ({ name, last }: Trend) =>
    last.failed > 0 ? (
      <Link to={runView(last.run_id, table, "violations", { check: name })}>{count(last.failed)}</Link>
    ) : (
      "0"
    );

  return (
    <Card title="Checks" actions={<SearchInput label="Search checks" value={search} onChange={setSearch} />} flush>
      <Loaded query={history}>
        {({ total }) => (
          <DataTable
            label="Checks"
            rows={trends}
            rowKey={({ name }) => name}
            paging={paging}
            total={total}
            columns={[
              { header: "Status", width: 70, cell: ({ last }) => <StatusBadge status={last.status} /> },
              { header: "Check", cell: nameCell },
              { header: "Severity", cell: ({ severity }) => <SeverityBadge severity={severity} /> },
              { header: "Gate", cell: ({ gate }) => words(gate) },
              {
                header: "Against its threshold",
                cell: ({ points }) => <Sparkline width={170} points={points.map(rateOf)} />,
              },
              { header: "Pass rate", align: "right", cell: ({ last }) => <PassRate check={last} /> },
              { header: "Threshold", cell: ({ last }) => <BarBadge bar={last} /> },
              { header: "Failed", align: "right", cell: failedCell },
            ]}
            empty={<Empty icon={SearchX} title="No check matches" />}
          />
        )}
      </Loaded>
      {openTrend && <TrendDialog table={table} trend={openTrend} onClose={() => setOpened("", { keepPage: true })} />}
    </Card>
  );
}

function TrendDialog({ table, trend, onClose }: { table: string; trend: Trend; onClose: () => void }) {
  const { name, points, last } = trend;
  const missed = points.filter(({ status }) => status !== "pass").length;
  const moments = points.map((point) => ({
    ...rateOf(point),
    time: point.started_at,
    to: runView(point.run_id, table, "", { check: name }),
    facts: {
      Status: words(point.status),
      "Pass rate": percent(point.pass_rate, 2),
      Threshold: barText(point),
      Failed: count(point.failed),
      Unknown: count(point.unknown),
      "Rule version": point.rule_version,
    },
  }));
  return (
    <Dialog
      wide
      title={name}
      description={`It passed in ${count(points.length - missed)} of its last ${count(points.length)} runs.`}
      onClose={onClose}
      footer={<LinkButton to={runView(last.run_id, table, "", { check: name })}>Open the latest result</LinkButton>}
    >
      <Legend
        colours={{ "pass rate": "var(--accent)", threshold: "var(--text-muted)", "did not pass": "var(--chart-bad)" }}
      />
      <RateChart label="Pass rate by run" points={moments} />
    </Dialog>
  );
}
