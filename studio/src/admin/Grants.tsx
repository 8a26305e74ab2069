import { useQuery } from "@tanstack/react-query";
import { KeySquare, Plus } from "lucide-react";
import { useState } from "react";

import { useTablePatterns } from "../api/catalog";
import { api, http } from "../api/client";
import { allPages } from "../api/pages";
import { pageQuery, usePaging, useQueryState } from "../lib/address";
import { Button, ConfirmButton, DataTable, Dialog, Empty, Field, Loaded, Picker, Select, Time, Toolbar } from "../ui";

export function Grants() {
  const paging = usePaging();
  const [user, setUser] = useQueryState("user");
  const grants = api.useQuery("get", "/api/v1/grants", {
    params: { query: { ...pageQuery(paging), user: user || undefined } },
  });
  const revoke = api.useMutation("delete", "/api/v1/grants/{grant}", { meta: { success: "Grant revoked" } });
  const users = useQuery({
    queryKey: ["get", "all-users"],
    queryFn: () => allPages((query) => http.GET("/api/v1/users", { params: { query } })),
  });
  const names = users.data?.map(({ name }) => name) ?? [];
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Toolbar hint="People see, and their rules read, only the tables that they are granted.">
        <Select
          aria-label="Whose grants"
          options={[{ value: "", label: "Everybody" }, ...names]}
          value={user}
          onChange={setUser}
        />
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add a grant
        </Button>
      </Toolbar>
      <Loaded query={grants}>
        {({ items, total }) => (
          <DataTable
            label="Grants"
            rows={items}
            rowKey={({ id }) => id}
            paging={paging}
            total={total}
            empty={<Empty icon={KeySquare} title="No grants" />}
            columns={[
              { header: "Person", cell: (grant) => <strong>{grant.user}</strong> },
              { header: "May read", cell: ({ pattern }) => (pattern === "*" ? "Every table" : <code>{pattern}</code>) },
              { header: "Granted by", cell: ({ granted_by }) => granted_by },
              { header: "Granted", cell: ({ granted_at }) => <Time time={granted_at} /> },
              {
                header: "Actions",
                hideHeader: true,
                align: "right",
                cell: (grant) => (
                  <ConfirmButton
                    small
                    variant="ghost"
                    question={`Revoke ${grant.user}'s grant on ${grant.pattern}?`}
                    consequence="It takes effect at once."
                    action="Revoke"
                    onConfirm={() => revoke.mutateAsync({ params: { path: { grant: grant.id } } })}
                  >
                    Revoke
                  </ConfirmButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {isAdding && <AddGrant names={names} user={user} onClose={() => setAdding(false)} />}
    </>
  );
}

function AddGrant({ names, user, onClose }: { names: string[]; user: string; onClose: () => void }) {
  const [body, setBody] = useState({ user, pattern: "" });
  const patterns = useTablePatterns();
  const add = api.useMutation("post", "/api/v1/grants", {
    meta: { inlineError: true, success: "Granted" },
    onSuccess: onClose,
  });
  const submit = {
    label: "Grant",
    busy: add.isPending,
    disabled: !body.user || !body.pattern,
    onSubmit: () => add.mutate({ body }),
  };
  return (
    <Dialog title="Add a grant" onClose={onClose} error={add.error} submit={submit}>
      <Field label="Person">
        <Picker options={names} value={body.user} onChange={(name) => setBody({ ...body, user: name })} />
      </Field>
      <Field label="Tables" hint="One table, or all of a schema or catalog. * is every table.">
        <Picker
          className="mono"
          options={patterns}
          create={(text) => `Use “${text}”`}
          value={body.pattern}
          onChange={(pattern) => setBody({ ...body, pattern })}
        />
      </Field>
    </Dialog>
  );
}
