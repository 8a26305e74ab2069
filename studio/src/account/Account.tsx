import { useState } from "react";

import { api } from "../api/client";
import { words } from "../lib/format";
import { useMe } from "../shell/session";
import { Button, Card, Dialog, Facts, Field, Input, Page } from "../ui";
import { NewPassword } from "./NewPassword";
import { Tokens } from "./Tokens";

export function Account() {
  const me = useMe();
  const [isChanging, setChanging] = useState(false);
  const grants = api.useQuery("get", "/api/v1/grants", { params: { query: { user: me.name, limit: 200 } } });
  const patterns = grants.data?.items.map(({ pattern }) => pattern).join(", ");
  const readable = patterns ? <code>{patterns}</code> : grants.data && "No tables yet. An admin can grant them.";
  return (
    <Page title="Account" actions={<Button onClick={() => setChanging(true)}>Change password</Button>}>
      <Card>
        <Facts
          facts={{ Name: me.name, Role: words(me.role), "May read": me.may("admin") ? "Every table" : readable }}
        />
      </Card>
      <Tokens />
      {isChanging && <ChangePassword onClose={() => setChanging(false)} />}
    </Page>
  );
}

function ChangePassword({ onClose }: { onClose: () => void }) {
  const [body, setBody] = useState({ current: "", new: "" });
  const change = api.useMutation("post", "/api/v1/auth/password", {
    meta: { inlineError: true, success: "Password changed" },
    onSuccess: onClose,
  });
  return (
    <Dialog
      title="Change password"
      onClose={onClose}
      error={change.error}
      submit={{ label: "Change", busy: change.isPending, onSubmit: () => change.mutate({ body }) }}
    >
      <Field label="Current password">
        <Input
          required
          type="password"
          autoComplete="current-password"
          value={body.current}
          onChange={(current) => setBody({ ...body, current })}
        />
      </Field>
      <NewPassword label="New password" value={body.new} onChange={(text) => setBody({ ...body, new: text })} />
    </Dialog>
  );
}
