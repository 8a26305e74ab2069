import { keepPreviousData } from "@tanstack/react-query";
import { SearchX } from "lucide-react";

import { api } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { dateTime } from "../lib/format";
import { useSearch } from "../lib/useSearch";
import { DataTable, Empty, Loaded, SearchInput, Toolbar } from "../ui";

export function Audit() {
  const paging = usePaging();
  const search = useSearch("search");
  const query = { ...pageQuery(paging), search: search.query };
  const entries = api.useQuery("get", "/api/v1/audit", { params: { query } }, { placeholderData: keepPreviousData });
  return (
    <>
      <Toolbar hint="Who changed what. No entry can be changed or removed.">
        <SearchInput label="Search the log" {...search.input} />
      </Toolbar>
      <Loaded query={entries}>
        {({ items, total }) => (
          <DataTable
            label="Audit log"
            rows={items}
            rowKey={({ id }) => id}
            paging={paging}
            total={total}
            empty={<Empty icon={SearchX} title="No entry matches" />}
            columns={[
              { header: "When", cell: ({ at }) => <time dateTime={at}>{dateTime(at)}</time> },
              { header: "Who", cell: ({ actor }) => actor },
              { header: "Action", cell: ({ action }) => <code>{action}</code> },
              { header: "Subject", cell: ({ subject }) => subject },
              { header: "Details", width: "45%", cell: ({ details }) => <Details text={spell(details)} /> },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

function spell(details: unknown): string {
  const entries = Object.entries(details ?? {}).filter(([, value]) => value != null);
  return entries
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(", ");
}

function Details({ text }: { text: string }) {
  return (
    <span className="muted clamp" title={text}>
      {text}
    </span>
  );
}
