import { Archive, Pencil } from "lucide-react";
import { useNavigate } from "react-router";

import { api, type Schemas } from "../api/client";
import { links } from "../lib/links";
import { PendingNotice } from "../reviews/PendingNotice";
import { useMe } from "../shell/session";
import { ConfirmButton, LinkButton } from "../ui";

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

export function DraftNotice({ rule: { summary, draft, versions, draft_revision: revision } }: Props) {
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

  return (
    <PendingNotice
      info={draft.info}
      review={links.review("rule", summary.name, draft.info.version)}
      submit={{ ...submit, send: () => submit.mutate({ params: { path }, body: { revision } }) }}
      onDiscard={() => discard.mutateAsync({ params: { path, query: { revision } } })}
      loss={isAll ? "The rule has no other version, so it is deleted." : undefined}
    />
  );
}
