import { keepPreviousData } from "@tanstack/react-query";
import { Plus, SearchX, Table2 } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { count, plural } from "../lib/format";
import { links } from "../lib/links";
import { useSearch } from "../lib/useSearch";
import { useMe } from "../shell/session";
import {
  Button,
  Checkbox,
  DataTable,
  Dialog,
  Empty,
  Field,
  Input,
  Loaded,
  Page,
  SearchInput,
  StatusBadge,
} from "../ui";
import { ConnectionFields } from "./settings/ConnectionFields";
import { describeCron } from "./settings/cron";

const NONE = <span className="muted">–</span>;

export function TableList() {
  const me = useMe();
  const paging = usePaging();
  const search = useSearch("search");
  const query = { ...pageQuery(paging), search: search.query };
  const tables = api.useQuery("get", "/api/v1/tables", { params: { query } }, { placeholderData: keepPreviousData });
  const [isAdding, setAdding] = useState(false);
  const register = me.may("admin") && (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      Register a table
    </Button>
  );
  const empty = search.query ? (
    <Empty icon={SearchX} title="No table matches" />
  ) : (
    <Empty icon={Table2} title="No tables yet">
      {me.may("admin")
        ? "Register a file, a folder or a database's table to check it."
        : "An admin can grant you some."}
    </Empty>
  );
  return (
    <Page title="Tables" actions={register}>
      <div className="row">
        <SearchInput label="Search tables" {...search.input} />
        <span className="muted grow text-right">{tables.data && plural(tables.data.total, "table")}</span>
      </div>
      <Loaded query={tables}>
        {({ items, total }) => (
          <DataTable
            label="Tables"
            rows={items}
            rowKey={({ name }) => name}
            paging={paging}
            total={total}
            empty={empty}
            columns={[
              {
                header: "Table",
                cell: ({ name, description }) => (
                  <>
                    <Link to={links.table(name)}>{name}</Link>
                    <span className="hint clamp">{description}</span>
                  </>
                ),
              },
              {
                header: "Status",
                cell: ({ approved_version, draft_status, checks }) => (
                  <div className="row">
                    {checks > 0 ? (
                      <StatusBadge status="approved" version={approved_version ?? undefined} />
                    ) : (
                      <span className="muted">Not monitored</span>
                    )}
                    {draft_status && <StatusBadge status={draft_status} />}
                  </div>
                ),
              },
              { header: "Owner", cell: ({ owner }) => owner ?? NONE },
              {
                header: "Schedule",
                cell: ({ schedule }) =>
                  schedule ? `${describeCron(schedule.cron) ?? schedule.cron} (${schedule.time_zone})` : NONE,
              },
              { header: "Checks", align: "right", cell: ({ checks }) => (checks ? count(checks) : NONE) },
            ]}
          />
        )}
      </Loaded>
      {isAdding && <Register onClose={() => setAdding(false)} />}
    </Page>
  );
}

function Register({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const [body, setBody] = useState<Schemas["NewTable"]>({ name: "", connection: { source: "" }, grant_service: true });
  const add = api.useMutation("post", "/api/v1/tables", {
    meta: { inlineError: true, success: "Table registered" },
    onSuccess: () => void navigate(`${links.table(body.name)}/columns`),
  });
  return (
    <Dialog
      wide
      title="Register a table"
      onClose={onClose}
      error={add.error}
      submit={{ label: "Register", busy: add.isPending, onSubmit: () => add.mutate({ body }) }}
    >
      <Field label="Name" hint="As SQL will name it, in one to three parts.">
        <Input
          required
          className="mono"
          maxLength={200}
          placeholder="catalog.schema.table"
          value={body.name}
          onChange={(name) => setBody({ ...body, name: name.trim() })}
        />
      </Field>
      <ConnectionFields
        value={body.connection}
        onChange={(part) => setBody({ ...body, connection: { ...body.connection, ...part } })}
      />
      <Checkbox
        label="Let the service read it"
        hint="Runs need this, also when the table is only another's reference."
        checked={body.grant_service}
        onChange={(grant_service) => setBody({ ...body, grant_service })}
      />
    </Dialog>
  );
}
