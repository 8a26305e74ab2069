import { Check, Undo2 } from "lucide-react";
import { useState } from "react";

import { api, type Schemas } from "../api/client";
import { useMe } from "../shell/session";
import { Button, Card, ErrorNotice, Field, Notice, Prose, Textarea } from "../ui";
import type { ReviewPath } from "./ReviewPage";

export function Decision({ path, review: { info, blockers } }: { path: ReviewPath; review: Schemas["Review"] }) {
  const me = useMe();
  const [comment, setComment] = useState("");
  const approve = api.useMutation("post", "/api/v1/reviews/{kind}/{name}/{version}/approve", {
    meta: { inlineError: true, success: "Approved" },
  });
  const sendBack = api.useMutation("post", "/api/v1/reviews/{kind}/{name}/{version}/send-back", {
    meta: { inlineError: true, success: "Sent back" },
  });
  if (!me.may("approver")) return <Notice tone="accent">It is waiting for an approver.</Notice>;
  const request = { params: { path }, body: { revision: info.revision, comment: comment.trim() || undefined } };
  return (
    <Card title="Your decision">
      {blockers.map((blocker) => (
        <Notice key={blocker} tone="warn">
          <Prose text={blocker} />
        </Notice>
      ))}
      <Field label="Comment" hint="Sending it back needs one.">
        <Textarea maxLength={4000} value={comment} onChange={setComment} />
      </Field>
      <ErrorNotice error={sendBack.error ?? approve.error} />
      <div className="row end">
        <Button
          icon={Undo2}
          disabled={!comment.trim()}
          busy={sendBack.isPending}
          onClick={() => sendBack.mutate(request)}
        >
          Send back
        </Button>
        <Button
          variant="primary"
          icon={Check}
          disabled={blockers.length > 0}
          busy={approve.isPending}
          onClick={() => approve.mutate(request)}
        >
          Approve
        </Button>
      </div>
    </Card>
  );
}
