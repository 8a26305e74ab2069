import { Send } from "lucide-react";

import type { Schemas } from "../api/client";
import { useMe } from "../shell/session";
import { Button, ConfirmButton, ErrorNotice, LinkButton, Notice } from "../ui";

interface PendingNoticeProps {
  info: Schemas["VersionInfo"];
  /** The address of its review. */
  review: string;
  submit: { send: () => void; isPending: boolean; error: unknown };
  onDiscard: () => Promise<unknown>;
  /** What discarding it does. */
  loss?: string;
}

/** Where a version that isn't approved stands, and its next step. */
export function PendingNotice({ info, review, submit, onDiscard, loss = "Its changes are lost." }: PendingNoticeProps) {
  const me = useMe();
  const { version, status, reviewed_by, comment } = info;
  if (status === "submitted") {
    const open = (
      <LinkButton small to={review}>
        Open the review
      </LinkButton>
    );
    return (
      <Notice tone="accent" action={open}>
        Version {version} is waiting for approval.
      </Notice>
    );
  }
  const actions = me.may("author") && (
    <>
      <ConfirmButton
        small
        question={`Discard version ${version}?`}
        consequence={loss}
        action="Discard"
        onConfirm={onDiscard}
      >
        Discard
      </ConfirmButton>
      <Button small variant="primary" icon={Send} busy={submit.isPending} onClick={submit.send}>
        Submit for review
      </Button>
    </>
  );
  return (
    <>
      <Notice tone={status === "sent_back" ? "warn" : "neutral"} action={actions}>
        {status === "sent_back"
          ? `${reviewed_by} sent version ${version} back: “${comment}”`
          : `Version ${version} is a draft. It runs nowhere until it is approved.`}
      </Notice>
      <ErrorNotice error={submit.error} />
    </>
  );
}
