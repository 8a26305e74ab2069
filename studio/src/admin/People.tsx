import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { NewPassword } from "../account/NewPassword";
import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { words } from "../lib/format";
import { type Role, ROLES } from "../shell/session";
import { Badge, Button, Checkbox, DataTable, Dialog, Field, Input, Loaded, Select, Time, Toolbar } from "../ui";

const ABILITIES: Record<Role, string> = {
  viewer: "Sees the results of the tables that they may read.",
  author: "Also writes rules, applies them, runs tables and sets dispositions.",
  approver: "Also approves changes, publishes and replays.",
  admin: "Also manages people, grants, tables and settings.",
};

export function People() {
  const paging = usePaging();
  const users = api.useQuery("get", "/api/v1/users", { params: { query: pageQuery(paging) } });
  const [editing, setEditing] = useState<Schemas["User"] | "new">();
  const close = () => setEditing(undefined);
  return (
    <>
      <Toolbar hint="A role says what someone may do. Grants say on which tables.">
        <Button variant="primary" icon={Plus} onClick={() => setEditing("new")}>
          Add a person
        </Button>
      </Toolbar>
      <Loaded query={users}>
        {({ items, total }) => (
          <DataTable
            label="People"
            rows={items}
            rowKey={({ name }) => name}
            paging={paging}
            total={total}
            columns={[
              {
                header: "Name",
                cell: ({ name, disabled }) => (
                  <div className="row">
                    <strong>{name}</strong>
                    {disabled && <Badge tone="warn">Disabled</Badge>}
                  </div>
                ),
              },
              {
                header: "Role",
                cell: ({ role, service }) =>
                  service ? <span className="muted">Runs the tables, and can't sign in</span> : words(role),
              },
              {
                header: "Reads",
                cell: ({ name }) => <Link to={`/admin/grants?user=${encodeURIComponent(name)}`}>Grants</Link>,
              },
              { header: "Added", cell: ({ created_at, service }) => <Time time={service ? null : created_at} /> },
              {
                header: "Actions",
                hideHeader: true,
                align: "right",
                cell: (user) =>
                  !user.service && (
                    <Button small variant="ghost" aria-label={`Edit ${user.name}`} onClick={() => setEditing(user)}>
                      Edit
                    </Button>
                  ),
              },
            ]}
          />
        )}
      </Loaded>
      {editing === "new" ? <AddPerson onClose={close} /> : editing && <EditPerson user={editing} onClose={close} />}
    </>
  );
}

function RoleField({ value, onChange }: { value: Role; onChange: (role: Role) => void }) {
  return (
    <Field label="Role" hint={ABILITIES[value]}>
      <Select options={ROLES.map((role) => ({ value: role, label: words(role) }))} value={value} onChange={onChange} />
    </Field>
  );
}

function AddPerson({ onClose }: { onClose: () => void }) {
  const [body, setBody] = useState<Schemas["NewUser"]>({ name: "", role: "viewer", password: "" });
  const add = api.useMutation("post", "/api/v1/users", {
    meta: { inlineError: true, success: "Added. Now grant them some tables." },
    onSuccess: onClose,
    gcTime: 0,
  });
  return (
    <Dialog
      title="Add a person"
      onClose={onClose}
      error={add.error}
      submit={{ label: "Add", busy: add.isPending, onSubmit: () => add.mutate({ body }) }}
    >
      <Field label="Name" hint="Letters, digits and . _ - @ +">
        <Input required maxLength={100} value={body.name} onChange={(name) => setBody({ ...body, name })} />
      </Field>
      <RoleField value={body.role} onChange={(role) => setBody({ ...body, role })} />
      <NewPassword
        label="First password"
        value={body.password}
        onChange={(password) => setBody({ ...body, password })}
      />
    </Dialog>
  );
}

function EditPerson({
  user: { name, revision, role, disabled },
  onClose,
}: {
  user: Schemas["User"];
  onClose: () => void;
}) {
  const [body, setBody] = useState<Schemas["EditUser"]>({ revision, role, disabled });
  const edit = api.useMutation("put", "/api/v1/users/{user}", {
    meta: { inlineError: true, success: "Saved" },
    onSuccess: onClose,
    gcTime: 0,
  });
  const onSubmit = () => edit.mutate({ params: { path: { user: name } }, body });
  return (
    <Dialog
      title={`Edit ${name}`}
      onClose={onClose}
      error={edit.error}
      submit={{ label: "Save", busy: edit.isPending, onSubmit }}
    >
      <RoleField value={body.role} onChange={(next) => setBody({ ...body, role: next })} />
      <NewPassword
        optional
        label="New password"
        value={body.password ?? ""}
        onChange={(password) => setBody({ ...body, password: password || undefined })}
      />
      <Checkbox
        label="Disabled"
        hint="Their sessions and tokens stop working."
        checked={body.disabled}
        onChange={(on) => setBody({ ...body, disabled: on })}
      />
    </Dialog>
  );
}
