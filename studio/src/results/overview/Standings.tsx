import { keepPreviousData } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { Link } from "react-router";

import { api, type Schemas } from "../../api/client";
import { usePaging, useQueryState } from "../../lib/address";
import { count, percent } from "../../lib/format";
import { useDebounced } from "../../lib/useDebounced";
import { Card, type Column, DataTable, Empty, Loaded, SearchInput, Select, Time } from "../../ui";
import { Sparkline } from "../charts/Sparkline";
import { runView } from "../parts/addresses";
import { firstFew, useQueryChoice } from "../../lib/lists";
import { HealthBadge, TableLink } from "../parts/Marks";
import { anyOr, HEALTHS, SEVERITIES } from "../parts/vocabulary";

type Standing = Schemas["TableStanding"];

function trouble({ reasons, latest }: Standing): string {
  return reasons.length > 0 ? firstFew(reasons, 2, "; ") : (latest?.worst.map(({ name }) => name).join(", ") ?? "");
}

const COLUMNS: Column<Standing>[] = [
  {
    header: "Table",
    cell: (standing) => (
      <>
        <TableLink table={standing.table} />
        <span className="hint clamp">{trouble(standing)}</span>
      </>
    ),
  },
  { header: "Health", cell: ({ health }) => <HealthBadge health={health} /> },
  { header: "Score", align: "right", cell: ({ latest }) => percent(latest?.score) },
  { header: "Trend", cell: ({ trend }) => <Sparkline points={trend.map((rate) => ({ rate }))} /> },
  {
    header: "Failing checks",
    align: "right",
    cell: ({ latest }) => (latest ? `${count(latest.failing)} of ${count(latest.checks)}` : "–"),
  },
  { header: "Rejected", align: "right", cell: ({ latest }) => count(latest?.rows?.rejected) },
  { header: "Owner", cell: ({ owner }) => <span className="muted name">{owner ?? "–"}</span> },
  {
    header: "Last run",
    cell: ({ table, latest }) =>
      latest ? (
        <Link to={runView(latest.run_id, table)}>
          <Time time={latest.started_at} />
        </Link>
      ) : (
        <span className="muted">Never</span>
      ),
  },
];

export function Standings({ days, owners }: { days: number; owners: string[] }) {
  const [search, setSearch] = useQueryState("search");
  const [owner, setOwner] = useQueryState("owner");
  const [health, setHealth] = useQueryChoice("health", HEALTHS);
  const [severity, setSeverity] = useQueryChoice("severity", SEVERITIES);
  const paging = usePaging(15);
  const filter = { search: useDebounced(search) || undefined, owner: owner || undefined, health, severity };
  const standings = api.useQuery(
    "get",
    "/api/v1/overview/tables",
    { params: { query: { days, ...filter, limit: paging.limit, offset: paging.offset } } },
    { placeholderData: keepPreviousData, refetchInterval: 60_000 },
  );
  const ownerOptions = [{ value: "", label: "Any owner" }, ...new Set(owner ? [...owners, owner] : owners)];
  const filters = (
    <div className="row wrap end" id="standings">
      <SearchInput label="Search tables" value={search} onChange={setSearch} />
      <Select aria-label="Health" value={health} onChange={setHealth} options={anyOr("Any health", HEALTHS)} />
      <Select
        aria-label="Severity of a failing check"
        value={severity}
        onChange={setSeverity}
        options={anyOr("Any severity", SEVERITIES)}
      />
      <Select aria-label="Owner" value={owner} onChange={setOwner} options={ownerOptions} style={{ maxWidth: 160 }} />
    </div>
  );
  return (
    <Card title="Tables" actions={filters} flush>
      <Loaded query={standings}>
        {({ items, total }) => (
          <DataTable
            label="Tables"
            rows={items}
            rowKey={({ table }) => table}
            columns={COLUMNS}
            paging={paging}
            total={total}
            empty={<Empty icon={SearchX} title="No table matches" />}
          />
        )}
      </Loaded>
    </Card>
  );
}
