import { Sparkles } from "lucide-react";
import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { words } from "../lib/format";
import { links } from "../lib/links";
import { Badge, DataTable, Empty, Loaded, Page, Prose, type Tone } from "../ui";
import { TableLink } from "./parts/Marks";

const TONES: Partial<Record<Schemas["ChoreKind"], Tone>> = {
  always_red: "bad",
  mostly_accepted: "warn",
  outgrown: "accent",
};

export function UpkeepPage() {
  const paging = usePaging();
  const chores = api.useQuery("get", "/api/v1/upkeep", { params: { query: pageQuery(paging) } });
  return (
    <Page title="Upkeep" description="Rules and checks that want someone's attention, gravest first.">
      <Loaded query={chores}>
        {({ items, total }) => (
          <DataTable
            label="Chores"
            rows={items}
            rowKey={(_, index) => index}
            paging={paging}
            total={total}
            empty={<Empty icon={Sparkles} title="Nothing needs attention" />}
            columns={[
              { header: "Matter", cell: ({ kind }) => <Badge tone={TONES[kind]}>{words(kind)}</Badge> },
              {
                header: "Rule or check",
                cell: ({ rule, table, check }) =>
                  table && check ? (
                    <Link to={`${links.table(table)}/checks?by=rule&search=${encodeURIComponent(check)}`}>{check}</Link>
                  ) : (
                    <Link to={links.rule(rule)}>{rule}</Link>
                  ),
              },
              {
                header: "Table",
                cell: ({ table }) => (table ? <TableLink table={table} /> : <span className="muted">–</span>),
              },
              { header: "Why", cell: ({ message }) => <Prose text={message} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}
