import { Activity } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "../api/client";
import { Card, DataTable, Empty, Loaded, Prose, Time } from "../ui";
import { runView } from "./parts/addresses";
import { TableLink } from "./parts/Marks";

const RUNS = 30;
const PAGE = 5;

/** Sudden changes in one table, or in all. */
export function Drift({ table }: { table?: string }) {
  const [offset, setOffset] = useState(0);
  const drift = api.useQuery("get", "/api/v1/drift", { params: { query: { table, runs: RUNS, limit: PAGE, offset } } });
  return (
    <Card flush title="Drift" description={`Sudden changes in the last ${RUNS} runs. They decide nothing.`}>
      <Loaded query={drift}>
        {({ items, total }) => (
          <DataTable
            label="Drift"
            rows={items}
            rowKey={(_, index) => index}
            paging={{ limit: PAGE, offset, setOffset }}
            total={total}
            empty={<Empty icon={Activity} title="Nothing changed suddenly" />}
            columns={[
              !table && { header: "Table", cell: (it) => <TableLink table={it.table} /> },
              { header: "Change", cell: ({ message }) => <Prose text={message} /> },
              {
                header: "Run",
                align: "right",
                cell: (it) => (
                  <Link to={runView(it.run_id, it.table)}>
                    <Time time={it.at} />
                  </Link>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
