import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";

import { api } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import {
  Button,
  ConfirmButton,
  CopyButton,
  DataTable,
  Dialog,
  Empty,
  Field,
  Input,
  Loaded,
  Select,
  Time,
  Toolbar,
} from "../ui";

/** One's own tokens; for an admin, everybody's. */
export function Tokens() {
  const paging = usePaging();
  const tokens = api.useQuery("get", "/api/v1/tokens", { params: { query: pageQuery(paging) } });
  const revoke = api.useMutation("delete", "/api/v1/tokens/{token}", { meta: { success: "Token revoked" } });
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Toolbar hint="An API token acts as its owner, with the same role and grants.">
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New token
        </Button>
      </Toolbar>
      <Loaded query={tokens}>
        {({ items, total }) => (
          <DataTable
            label="Tokens"
            rows={items}
            rowKey={({ id }) => id}
            paging={paging}
            total={total}
            empty={
              <Empty icon={KeyRound} title="No tokens">
                A token lets a script, or <code>assay push</code>, use this server.
              </Empty>
            }
            columns={[
              { header: "Name", cell: ({ name }) => <strong>{name}</strong> },
              { header: "Owner", cell: ({ user }) => user },
              { header: "Created", cell: ({ created_at }) => <Time time={created_at} /> },
              { header: "Expires", cell: ({ expires_at }) => (expires_at ? <Time time={expires_at} /> : "Never") },
              {
                header: "Actions",
                hideHeader: true,
                align: "right",
                cell: ({ id, name }) => (
                  <ConfirmButton
                    small
                    variant="ghost"
                    question={`Revoke ${name}?`}
                    consequence="Whatever uses this token stops working at once."
                    action="Revoke"
                    onConfirm={() => revoke.mutateAsync({ params: { path: { token: id } } })}
                  >
                    Revoke
                  </ConfirmButton>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {isAdding && <NewToken onClose={() => setAdding(false)} />}
    </>
  );
}

const LIFETIMES = [
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
];

function NewToken({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [days, setDays] = useState("90");
  const issue = api.useMutation("post", "/api/v1/tokens", { meta: { inlineError: true }, gcTime: 0 });
  if (issue.data) {
    return (
      <Dialog
        title="Copy the token now"
        description="It won't be shown again."
        onClose={onClose}
        footer={<Button onClick={onClose}>Done</Button>}
      >
        <div className="row">
          <input
            className="control mono grow"
            aria-label="Token"
            readOnly
            autoFocus
            value={issue.data.secret}
            onFocus={({ target }) => target.select()}
          />
          <CopyButton text={issue.data.secret} />
        </div>
      </Dialog>
    );
  }
  const onSubmit = () => issue.mutate({ body: { name, days: days ? Number(days) : undefined } });
  return (
    <Dialog
      title="New token"
      onClose={onClose}
      error={issue.error}
      submit={{ label: "Create", busy: issue.isPending, onSubmit }}
    >
      <Field label="Name" hint="What it is for.">
        <Input required maxLength={100} value={name} onChange={setName} />
      </Field>
      <Field label="Expires">
        <Select options={LIFETIMES} value={days} onChange={setDays} />
      </Field>
    </Dialog>
  );
}
