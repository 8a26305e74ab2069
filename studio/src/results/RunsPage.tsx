import { keepPreviousData } from "@tanstack/react-query";
import { X } from "lucide-react";

import { api } from "../api/client";
import { usePaging, useQueryState } from "../lib/address";
import { Button, Loaded, Page, Segmented, Tabs } from "../ui";
import { useQueryChoice } from "../lib/lists";
import { RunsTable } from "./RunsTable";

const GATES = [
  { value: "all", label: "All" },
  { value: "open", label: "Open" },
  { value: "blocked", label: "Blocked" },
];

export function RunTabs() {
  return (
    <Tabs
      label="Runs"
      tabs={[
        { to: "/runs", label: "Results" },
        { to: "/jobs", label: "Queue" },
      ]}
    />
  );
}

export function RunsPage() {
  const [table, setTable] = useQueryState("table");
  const [gate, setGate] = useQueryChoice("gate", ["open", "blocked"]);
  const paging = usePaging();
  const runs = api.useQuery(
    "get",
    "/api/v1/runs",
    { params: { query: { table: table || undefined, gate, limit: paging.limit, offset: paging.offset } } },
    { placeholderData: keepPreviousData, refetchInterval: 30_000 },
  );
  return (
    <Page title="Runs" tabs={<RunTabs />}>
      <div className="row">
        <Segmented label="Gate" value={gate ?? "all"} onChange={setGate} options={GATES} />
        {table && (
          <Button icon={X} title="Show every table's runs" onClick={() => setTable("")}>
            Table: {table}
          </Button>
        )}
      </div>
      <Loaded query={runs}>
        {({ items, total }) => <RunsTable runs={items} total={total} paging={paging} showTable />}
      </Loaded>
    </Page>
  );
}
