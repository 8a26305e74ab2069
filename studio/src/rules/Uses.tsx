import { Pin, Table2, Tag } from "lucide-react";
import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { plural, words } from "../lib/format";
import { links } from "../lib/links";
import { Badge, DataTable, Empty, LinkButton, Loaded, SeverityBadge } from "../ui";

export function Uses({ rule }: { rule: Schemas["RuleSummary"] }) {
  const paging = usePaging();
  const params = { path: { rule: rule.name }, query: pageQuery(paging) };
  const uses = api.useQuery("get", "/api/v1/rules/{rule}/uses", { params });
  const empty = (
    <Empty
      icon={Table2}
      title="No table uses this rule"
      action={<LinkButton to="/tables">Go to the tables</LinkButton>}
    >
      {rule.approved_version ? "Apply it among a table's checks." : "It can be applied once it is approved."}
    </Empty>
  );
  return (
    <Loaded query={uses}>
      {({ items, total }) => (
        <DataTable
          label="Uses"
          rows={items}
          rowKey={(_, index) => index}
          paging={paging}
          total={total}
          empty={empty}
          columns={[
            { header: "Table", cell: ({ table }) => <Link to={links.table(table)}>{table}</Link> },
            {
              header: "Check",
              cell: ({ check }) => (
                <div className="row">
                  {check.name}
                  {check.origin === "tag" && <Badge icon={Tag}>{check.tags.join(", ")}</Badge>}
                </div>
              ),
            },
            {
              header: "Version",
              cell: ({ check: { pinned, version } }) =>
                pinned ? <Badge icon={Pin}>Pinned to v{version}</Badge> : `Latest (v${version})`,
            },
            { header: "Severity", cell: ({ check }) => <SeverityBadge severity={check.severity} /> },
            { header: "Gate", cell: ({ check }) => words(check.gate) },
            {
              header: "Threshold",
              align: "right",
              cell: ({ check: { bar } }) =>
                bar.max_failed == null ? `${bar.threshold}%` : `${plural(bar.max_failed, "row")} may fail`,
            },
          ]}
        />
      )}
    </Loaded>
  );
}
