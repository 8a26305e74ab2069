import { Archive, Pencil, Send } from "lucide-react";
import { useNavigate } from "react-router";

import { api, type Schemas } from "../api/client";
import { links } from "../lib/links";
import { useMe } from "../shell/session";
import { Button, ConfirmButton, ErrorNotice, LinkButton, Notice } from "../ui";

type Props = { rule: Schemas["RuleDetails"] };

export function RuleActions({ rule: { summary, approved, draft, draft_revision: revision } }: Props) {
  const me = useMe();
  const retire = api.useMutation("post", "/api/v1/rules/{rule}/retire", { meta: { success: "Rule retired" } });
  return (
    <>
      {me.may("approver") && approved && (
        <ConfirmButton
          variant="ghost"
          icon={Archive}
          question={`Retire ${summary.name}?`}
          consequence="It can no longer be applied. Its versions, and the runs that used it, are kept."
          action="Retire"
          onConfirm={() => retire.mutateAsync({ params: { path: { rule: summary.name } }, body: { revision } })}
        >
          Retire
        </ConfirmButton>
      )}
      {me.may("author") && summary.readable && (
        <LinkButton icon={Pencil} to={links.editRule(summary.name)}>
          {draft ? "Edit the draft" : "Edit"}
        </LinkButton>
      )}
    </>
  );
}

/** Where the version that isn't approved stands, and its next step. */
export function DraftNotice({ rule: { summary, draft, versions, draft_revision: revision } }: Props) {
  const me = useMe();
  const navigate = useNavigate();
  const path = { rule: summary.name };
  const submit = api.useMutation("post", "/api/v1/rules/{rule}/submit", {
    meta: { inlineError: true, success: "Submitted for review" },
  });
  const isAll = versions.length === 1;
  const discard = api.useMutation("delete", "/api/v1/rules/{rule}/draft", {
    meta: { success: "Draft discarded" },
    onSuccess: () => void navigate(isAll ? "/rules" : links.rule(summary.name)),
  });
  if (!draft) return null;

  const { version, status, reviewed_by, comment } = draft.info;
  if (status === "submitted") {
    const review = (
      <LinkButton small to={links.review("rule", summary.name, version)}>
        Open the review
      </LinkButton>
    );
    return (
      <Notice tone="accent" action={review}>
        Version {version} is waiting for approval.
      </Notice>
    );
  }
  const actions = me.may("author") && (
    <>
      <ConfirmButton
        small
        question={`Discard version ${version}?`}
        consequence={isAll ? "The rule has no other version, so it is deleted." : "Its changes are lost."}
        action="Discard"
        onConfirm={() => discard.mutateAsync({ params: { path, query: { revision } } })}
      >
        Discard
      </ConfirmButton>
      <Button small variant="primary" icon={Send} busy={submit.isPending} onClick={() => submit.mutate({ params: { path }, body: { revision } })}>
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
