import { Send } from "lucide-react";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { toast } from "sonner";

import { http } from "../../api/client";
import { plural } from "../../lib/format";
import { links } from "../../lib/links";
import { Button, Card, ErrorNotice, Notice, SAVED } from "../../ui";
import { RuleFacts } from "../Definition";
import { RuleBody } from "../RuleBody";
import { useTestResults } from "../testing/tests";
import { isSound, type StepProps } from "./draft";
import { Problems } from "./Problems";

export function Save({ draft: { name, definition }, verdict, revision }: StepProps & { revision?: number }) {
  const navigate = useNavigate();
  const { analysis } = verdict;
  const sound = isSound(verdict);
  const { results } = useTestResults(definition, sound);
  const failing = results?.filter(({ status }) => status !== "pass").length;
  const save = useMutation({
    meta: { inlineError: true },
    async mutationFn(submit: boolean) {
      if (revision === undefined) await http.POST("/api/v1/rules", { body: { name, definition, submit } });
      else
        await http.PUT("/api/v1/rules/{rule}/draft", {
          params: { path: { rule: name } },
          body: { revision, definition, submit },
        });
    },
    onSuccess(_, submit) {
      toast.success(submit ? "Submitted for review" : "Draft saved");
      void navigate(links.rule(name), { state: SAVED });
    },
  });
  const button = (submit: boolean) => ({
    disabled: !name || !sound,
    busy: save.isPending && save.variables === submit,
    onClick: () => save.mutate(submit),
  });
  return (
    <div className="with-aside">
      <div className="stack">
        <Card title={name || "Unnamed rule"} description={definition.description}>
          {sound ? (
            <RuleBody definition={definition} sql={analysis?.sql} filterSql={analysis?.filter_sql} />
          ) : (
            <Problems verdict={verdict} />
          )}
        </Card>
        {!name && <Notice tone="warn">Give the rule a name, under About.</Notice>}
        {!definition.tests?.length && (
          <Notice>It has no tests. A rule that catches nothing looks just like clean data.</Notice>
        )}
        {results && !failing && <Notice tone="good">{plural(results.length, "test passes", "tests pass")}.</Notice>}
        {!!failing && (
          <Notice tone="warn">{plural(failing, "test fails", "tests fail")}, so the rule can't be approved yet.</Notice>
        )}
        <ErrorNotice error={save.error} />
        <div className="row end">
          <span className="muted grow">It runs nowhere until it is approved and applied to a table.</span>
          <Button {...button(false)}>Save as a draft</Button>
          <Button variant="primary" icon={Send} {...button(true)}>
            Submit for review
          </Button>
        </div>
      </div>
      <Card title="About">
        <RuleFacts definition={definition} slots={analysis?.column_slots ?? []} reads={analysis?.reads ?? []} />
      </Card>
    </div>
  );
}
