import { keepPreviousData } from "@tanstack/react-query";
import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { useQueryState } from "../lib/address";
import { links } from "../lib/links";
import { Card, DataTable, LinkButton, Loaded, Select, StatusBadge, Time } from "../ui";
import { UnifiedDiff } from "../ui/Diff";

export function Versions({ rule: { summary, versions } }: { rule: Schemas["RuleDetails"] }) {
  const [to, setTo] = useQueryState("to", String(summary.version));
  const [from, setFrom] = useQueryState("from");
  const params = { path: { rule: summary.name, version: Number(to) }, query: { against: Number(from) || undefined } };
  const shown = api.useQuery(
    "get",
    "/api/v1/rules/{rule}/versions/{version}",
    { params },
    { placeholderData: keepPreviousData },
  );
  const options = versions.map(({ version }) => ({ value: String(version), label: `v${version}` }));
  return (
    <>
      <DataTable
        label="Versions"
        rows={versions}
        rowKey={({ version }) => version}
        columns={[
          {
            header: "Version",
            cell: ({ version }) => <Link to={links.ruleVersion(summary.name, version)}>v{version}</Link>,
          },
          { header: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
          { header: "Authors", cell: ({ authors }) => authors.join(", ") },
          { header: "Reviewer", cell: ({ reviewed_by }) => reviewed_by },
          { header: "Comment", cell: ({ comment }) => comment },
          { header: "Updated", cell: ({ updated_at }) => <Time time={updated_at} /> },
          {
            header: "Changes",
            hideHeader: true,
            align: "right",
            cell: ({ version }) => (
              <LinkButton small variant="ghost" to={`?to=${version}`} replace preventScrollReset>
                Show changes
              </LinkButton>
            ),
          },
        ]}
      />
      <Card
        flush
        title="Changes"
        actions={
          <>
            <Select
              aria-label="From version"
              options={[{ value: "", label: "The one before" }, ...options]}
              value={from}
              onChange={setFrom}
            />
            <span className="muted">to</span>
            <Select aria-label="To version" options={options} value={to} onChange={setTo} />
          </>
        }
      >
        <Loaded query={shown}>{({ diff }) => <UnifiedDiff text={diff.patch} />}</Loaded>
      </Card>
    </>
  );
}
