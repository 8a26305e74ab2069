import { History } from "lucide-react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import type { Paging } from "../lib/address";
import { count, dateTime, percent } from "../lib/format";
import { Badge, DataTable, Empty, StatusBadge } from "../ui";
import { runView } from "./parts/addresses";
import { TableLink } from "./parts/Marks";

interface RunsTableProps {
  runs: Schemas["RunEntry"][];
  showTable?: boolean;
  paging?: Paging;
  total?: number;
}

export function RunsTable({ runs, showTable = false, ...paging }: RunsTableProps) {
  return (
    <DataTable
      label="Runs"
      rows={runs}
      rowKey={({ run_id, table }) => `${run_id} ${table}`}
      {...paging}
      columns={[
        {
          header: "Started",
          cell: ({ run_id, table, started_at }) => (
            <Link className="nowrap" to={runView(run_id, table)}>
              {dateTime(started_at)}
            </Link>
          ),
        },
        showTable && { header: "Table", cell: ({ table }) => <TableLink table={table} /> },
        {
          header: "Gate",
          cell: ({ gate, finished, partial }) => (
            <div className="row">
              <StatusBadge status={gate} />
              {!finished && <Badge tone="warn">Unfinished</Badge>}
              {partial && <Badge title="Only some of its checks were asked for">Partial</Badge>}
            </div>
          ),
        },
        { header: "Score", align: "right", cell: ({ score }) => percent(score) },
        { header: "Failing checks", align: "right", cell: (run) => `${count(run.failing)} of ${count(run.checks)}` },
        { header: "Staged", align: "right", cell: ({ rows }) => count(rows?.staged) },
        { header: "Filtered", align: "right", cell: ({ rows }) => count(rows?.filtered) },
        { header: "Accepted", align: "right", cell: ({ rows }) => count(rows?.accepted) },
        { header: "Rejected", align: "right", cell: ({ rows }) => count(rows?.rejected) },
        { header: "By", cell: ({ by }) => <span className="muted">{by}</span> },
      ]}
      empty={
        <Empty icon={History} title="No runs">
          A table runs on its schedule, or when somebody chooses Run now.
        </Empty>
      }
    />
  );
}
