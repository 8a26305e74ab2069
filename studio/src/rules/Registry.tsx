import { keepPreviousData } from "@tanstack/react-query";
import { BookCheck, Lock, Plus, SearchX, Tag } from "lucide-react";
import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging, useQueryState } from "../lib/address";
import { plural, words } from "../lib/format";
import { links } from "../lib/links";
import { useSearch } from "../lib/useSearch";
import { useMe } from "../shell/session";
import {
  Badge,
  DataTable,
  Empty,
  Input,
  LinkButton,
  Loaded,
  Page,
  SearchInput,
  Select,
  SeverityBadge,
  StatusBadge,
  Time,
} from "../ui";
import { BODY_NAMES } from "./words";

const STATUSES = ["draft", "submitted", "sent_back", "approved", "retired"] as const;

export function Registry() {
  const me = useMe();
  const paging = usePaging();
  const search = useSearch("search");
  const owner = useSearch("owner");
  const [statusText, setStatus] = useQueryState("status");
  const status = STATUSES.find((it) => it === statusText);
  const query = { ...pageQuery(paging), search: search.query, owner: owner.query, status };
  const rules = api.useQuery("get", "/api/v1/rules", { params: { query } }, { placeholderData: keepPreviousData });

  const newRule = me.may("author") && (
    <LinkButton variant="primary" icon={Plus} to={links.newRule}>
      New rule
    </LinkButton>
  );
  const empty =
    (search.query ?? owner.query ?? status) ? (
      <Empty icon={SearchX} title="No rule matches" action={<LinkButton to="/rules">Clear the filters</LinkButton>} />
    ) : (
      <Empty icon={BookCheck} title="No rules yet">
        A rule is written once, reviewed, and applied to any table. The built-in checks need none: apply them on a
        table.
      </Empty>
    );

  return (
    <Page title="Rules" actions={newRule}>
      <div className="row wrap">
        <SearchInput label="Search rules" {...search.input} />
        <Select
          aria-label="Status"
          value={status}
          onChange={setStatus}
          options={[{ value: "", label: "Any status" }, ...STATUSES.map((value) => ({ value, label: words(value) }))]}
        />
        <Input aria-label="Owner" placeholder="Any owner" {...owner.input} />
        <span className="muted grow text-right">{rules.data && plural(rules.data.total, "rule")}</span>
      </div>
      <Loaded query={rules}>
        {({ items, total }) => (
          <DataTable
            label="Rules"
            rows={items}
            rowKey={({ name }) => name}
            paging={paging}
            total={total}
            empty={empty}
            columns={[
              { header: "Rule", cell: (rule) => <Name rule={rule} /> },
              { header: "Status", cell: (rule) => <Standing rule={rule} /> },
              { header: "Written as", cell: ({ body }) => <span className="nowrap">{BODY_NAMES[body]}</span> },
              {
                header: "Severity",
                cell: ({ severity }) =>
                  severity ? <SeverityBadge severity={severity} /> : <span className="muted">Default</span>,
              },
              { header: "Owner", cell: ({ owner }) => owner ?? <span className="muted">–</span> },
              {
                header: "Used on",
                cell: ({ name, tables }) =>
                  tables ? (
                    <Link className="nowrap" to={`${links.rule(name)}/uses`}>
                      {plural(tables, "table")}
                    </Link>
                  ) : (
                    <span className="muted">–</span>
                  ),
              },
              { header: "Updated", align: "right", cell: ({ updated_at }) => <Time time={updated_at} /> },
            ]}
          />
        )}
      </Loaded>
    </Page>
  );
}

function Name({ rule }: { rule: Schemas["RuleSummary"] }) {
  return (
    <>
      <div className="row wrap">
        <Link to={links.rule(rule.name)}>{rule.name}</Link>
        {rule.tags.map((tag) => (
          <Badge key={tag} icon={Tag}>
            {tag}
          </Badge>
        ))}
        {!rule.readable && (
          <Badge icon={Lock} title="It reads a table that you may not.">
            Restricted
          </Badge>
        )}
      </div>
      <span className="hint clamp">{rule.description}</span>
    </>
  );
}

/** The version in force, and a newer one that isn't yet. */
function Standing({ rule: { version, status, approved_version: approved } }: { rule: Schemas["RuleSummary"] }) {
  return (
    <div className="row">
      {approved != null && approved !== version && <StatusBadge status="approved" version={approved} />}
      <StatusBadge status={status} version={version} />
    </div>
  );
}
