import { EyeOff, Plus, Tag } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { count } from "../lib/format";
import { links } from "../lib/links";
import { Badge, Button, Checkbox, ConfirmButton, DataTable, Dialog, Empty, Field, Input, Loaded, Toolbar } from "../ui";

type Settings = Pick<Schemas["Tag"], "name" | "revision" | "description" | "sensitive">;

export function Tags() {
  const paging = usePaging();
  const tags = api.useQuery("get", "/api/v1/tags", { params: { query: pageQuery(paging) } });
  const remove = api.useMutation("delete", "/api/v1/tags/{tag}", { meta: { success: "Tag removed" } });
  const [editing, setEditing] = useState<Settings>();
  return (
    <>
      <Toolbar hint="Columns carry only the tags that are defined here.">
        <Button
          variant="primary"
          icon={Plus}
          onClick={() => setEditing({ name: "", revision: 0, description: "", sensitive: false })}
        >
          New tag
        </Button>
      </Toolbar>
      <Loaded query={tags}>
        {({ items, total }) => (
          <DataTable
            label="Tags"
            rows={items}
            rowKey={({ name }) => name}
            paging={paging}
            total={total}
            empty={
              <Empty icon={Tag} title="No tags yet">
                A rule can apply itself to every column with a tag, and a tag can mask its columns.
              </Empty>
            }
            columns={[
              {
                header: "Tag",
                cell: ({ name, sensitive }) => (
                  <div className="row">
                    <strong>{name}</strong>
                    {sensitive && <Badge icon={EyeOff}>Sensitive</Badge>}
                  </div>
                ),
              },
              { header: "Description", cell: ({ description }) => description },
              {
                header: "Applies",
                cell: ({ rules }) => (
                  <div className="row wrap">
                    {rules.map((rule) => (
                      <Link key={rule} to={links.rule(rule)}>
                        {rule}
                      </Link>
                    ))}
                  </div>
                ),
              },
              { header: "Columns", align: "right", cell: ({ columns }) => count(columns) },
              {
                header: "Actions",
                hideHeader: true,
                align: "right",
                cell: (tag) => (
                  <>
                    <Button small variant="ghost" onClick={() => setEditing(tag)}>
                      Edit
                    </Button>
                    <ConfirmButton
                      small
                      variant="ghost"
                      question={`Remove ${tag.name}?`}
                      consequence="Only a tag that no column or rule uses can be removed."
                      action="Remove"
                      onConfirm={() => remove.mutateAsync({ params: { path: { tag: tag.name } } })}
                    >
                      Remove
                    </ConfirmButton>
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {editing && <TagDialog start={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function TagDialog({ start, onClose }: { start: Settings; onClose: () => void }) {
  const [tag, setTag] = useState(start);
  const { name, revision, description, sensitive } = tag;
  const save = api.useMutation("put", "/api/v1/tags/{tag}", {
    meta: { inlineError: true, success: "Tag saved" },
    onSuccess: onClose,
  });
  const onSubmit = () => save.mutate({ params: { path: { tag: name } }, body: { revision, description, sensitive } });
  return (
    <Dialog
      title={start.name ? "Edit the tag" : "New tag"}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Save", busy: save.isPending, onSubmit }}
    >
      <Field label="Name">
        <Input required disabled={!!start.name} value={name} onChange={(text) => setTag({ ...tag, name: text })} />
      </Field>
      <Field label="Description" optional>
        <Input maxLength={2000} value={description} onChange={(text) => setTag({ ...tag, description: text })} />
      </Field>
      <Checkbox
        label="Sensitive"
        hint="The values of its columns are masked everywhere."
        checked={sensitive}
        onChange={(on) => setTag({ ...tag, sensitive: on })}
      />
    </Dialog>
  );
}
