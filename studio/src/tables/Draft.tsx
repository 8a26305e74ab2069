import { Send } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";

import { api, type Schemas } from "../api/client";
import { links } from "../lib/links";
import { PendingNotice } from "../reviews/PendingNotice";
import { Button, Dialog, ErrorNotice, LeaveGuard } from "../ui";
import { Diff } from "../ui/Diff";
import type { Definition } from "./workspace";

/** Changes that aren't saved yet. */
export interface Edit {
  revision: number;
  definition: Definition;
}

export function DraftNotice({
  details: { summary, draft, draft_revision: revision },
}: {
  details: Schemas["TableDetails"];
}) {
  const path = { table: summary.name };
  const submit = api.useMutation("post", "/api/v1/tables/{table}/submit", {
    meta: { inlineError: true, success: "Submitted for review" },
  });
  const discard = api.useMutation("delete", "/api/v1/tables/{table}/draft", { meta: { success: "Draft discarded" } });
  if (!draft) return null;
  return (
    <PendingNotice
      info={draft.info}
      review={links.review("table", summary.name, draft.info.version)}
      submit={{ ...submit, send: () => submit.mutate({ params: { path }, body: { revision } }) }}
      onDiscard={() => discard.mutateAsync({ params: { path, query: { revision } } })}
    />
  );
}

interface SaveBarProps {
  table: string;
  edit: Edit;
  saved: Definition;
  onDone: () => void;
}

export function SaveBar({ table, edit, saved, onDone }: SaveBarProps) {
  const [showsChanges, setShowsChanges] = useState(false);
  const save = api.useMutation("put", "/api/v1/tables/{table}/draft", {
    meta: { inlineError: true },
    onSuccess(_, { body }) {
      toast.success(body.submit ? "Submitted for review" : "Draft saved");
      onDone();
    },
  });
  const button = (submit: boolean) => ({
    busy: save.isPending && save.variables.body.submit === submit,
    onClick: () => save.mutate({ params: { path: { table } }, body: { ...edit, submit } }),
  });
  return (
    <section className="action-bar stack tight" aria-label="Unsaved changes">
      <LeaveGuard home={links.table(table)} />
      <ErrorNotice error={save.error} />
      <div className="row wrap">
        <strong>Unsaved changes</strong>
        <Button small variant="ghost" onClick={() => setShowsChanges(true)}>
          Show them
        </Button>
        <span className="grow" />
        <Button variant="ghost" onClick={onDone}>
          Undo all
        </Button>
        <Button {...button(false)}>Save as a draft</Button>
        <Button variant="primary" icon={Send} {...button(true)}>
          Submit for review
        </Button>
      </div>
      {showsChanges && (
        <Dialog wide title="Unsaved changes" onClose={() => setShowsChanges(false)}>
          <Diff before={saved} after={edit.definition} />
        </Dialog>
      )}
    </section>
  );
}
