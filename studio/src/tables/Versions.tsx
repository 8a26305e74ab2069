import { Link } from "react-router";

import { api } from "../api/client";
import { pageQuery, usePaging, useQueryState } from "../lib/address";
import { dateTime } from "../lib/format";
import { BarBadge } from "../results/parts/Marks";
import { Card, DataTable, Empty, Loaded, StatusBadge, Time } from "../ui";
import { UnifiedDiff } from "../ui/Diff";
import { useWorkspace } from "./workspace";

export function Versions() {
  const {
    table,
    details: { versions },
  } = useWorkspace();
  const [shown] = useQueryState("version", String(versions[0]?.version));
  const path = { table, version: Number(shown) };
  const version = api.useQuery(
    "get",
    "/api/v1/tables/{table}/versions/{version}",
    { params: { path } },
    { enabled: versions.length > 0 },
  );
  if (versions.length === 0)
    return <Empty title="No versions yet">Each saved change to the table's checks becomes one.</Empty>;
  return (
    <>
      <DataTable
        label="Versions"
        rows={versions}
        rowKey={({ version }) => version}
        columns={[
          {
            header: "Version",
            cell: ({ version }) => (
              <Link to={`?version=${version}`} replace preventScrollReset>
                v{version}
              </Link>
            ),
          },
          { header: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
          { header: "Authors", cell: ({ authors }) => authors.join(", ") },
          { header: "Reviewer", cell: ({ reviewed_by }) => reviewed_by },
          { header: "Comment", cell: ({ comment }) => comment },
          { header: "Updated", align: "right", cell: ({ updated_at }) => <Time time={updated_at} /> },
        ]}
      />
      <Card flush title={`Changes in v${shown}`}>
        <Loaded query={version}>{({ diff }) => <UnifiedDiff text={diff.patch} />}</Loaded>
      </Card>
      <Thresholds table={table} />
    </>
  );
}

function Thresholds({ table }: { table: string }) {
  const paging = usePaging(20);
  const periods = api.useQuery("get", "/api/v1/tables/{table}/thresholds", {
    params: { path: { table }, query: pageQuery(paging) },
  });
  return (
    <Card flush title="Thresholds over time">
      <Loaded query={periods}>
        {({ items, total }) => (
          <DataTable
            label="Thresholds"
            rows={items}
            rowKey={(_, index) => index}
            paging={paging}
            total={total}
            empty={<Empty title="None has been approved yet" />}
            columns={[
              { header: "Check", cell: ({ check }) => check },
              { header: "Threshold", cell: ({ bar }) => <BarBadge bar={bar} /> },
              { header: "Set by", cell: ({ set_by }) => set_by },
              { header: "From", cell: ({ effective_from }) => dateTime(effective_from) },
              {
                header: "Until",
                cell: ({ effective_to }) =>
                  effective_to ? dateTime(effective_to) : <span className="muted">In force</span>,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
