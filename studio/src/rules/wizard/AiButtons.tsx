import { Sparkles, WandSparkles } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { useTableNames } from "../../api/catalog";
import { api, type Schemas } from "../../api/client";
import { count, plural } from "../../lib/format";
import { useMe } from "../../shell/session";
import { Button, Dialog, Field, MultiPicker, Notice, Picker, Select, Textarea } from "../../ui";
import { RuleBody } from "../RuleBody";
import { bodyOfRule, type StepProps } from "./draft";

export function AiButtons({ canImprove, ...props }: StepProps & { canImprove: boolean }) {
  const me = useMe();
  const ai = api.useQuery("get", "/api/v1/ai").data;
  const [task, setTask] = useState<"write" | "improve">();
  const close = () => setTask(undefined);
  return (
    <>
      <Button small icon={Sparkles} onClick={() => setTask("write")}>
        Write with AI
      </Button>
      <Button small icon={WandSparkles} disabled={!canImprove} onClick={() => setTask("improve")}>
        Improve
      </Button>
      {task && ai?.enabled && <AiDialog {...props} ai={ai} improves={task === "improve"} onClose={close} />}
      {task && ai?.enabled === false && (
        <Dialog title="AI is off" onClose={close}>
          <p>
            Nothing is sent to a language model until an admin names one
            {me.may("admin") ? (
              <>
                {" "}
                in the <Link to="/admin/ai">AI settings</Link>.
              </>
            ) : (
              "."
            )}
          </p>
        </Dialog>
      )}
    </>
  );
}

interface AiDialogProps extends StepProps {
  ai: Schemas["AiState"];
  improves: boolean;
  onClose: () => void;
}

function AiDialog({ draft, change, verdict, ai, improves, onClose }: AiDialogProps) {
  const tables = useTableNames();
  const [asked, setAsked] = useState<Schemas["AiRequest"]>({
    table: draft.table,
    request: "",
    level: verdict.analysis?.level ?? "row",
    references: verdict.analysis?.reads ?? [],
    rule: improves ? draft.definition : undefined,
  });
  const ask = (part: Partial<typeof asked>) => setAsked({ ...asked, ...part });
  const write = api.useMutation("post", "/api/v1/ai/draft", { meta: { inlineError: true, readOnly: true } });
  const title = improves ? "Improve the rule" : "Write with AI";

  if (write.data) {
    const { name, rule, trial, repairs } = write.data;
    const { description = rule.description } = draft.definition;
    const definition = { ...draft.definition, ...bodyOfRule(rule), params: rule.params, description };
    const take = () => {
      change({ name: draft.name || name, definition, table: asked.table, mapping: {} });
      onClose();
    };
    return (
      <Dialog
        wide
        title={title}
        description="A model wrote this. Read it before you keep it."
        onClose={onClose}
        footer={<Button onClick={() => write.reset()}>Ask again</Button>}
        submit={{ label: "Use this rule", onSubmit: take }}
      >
        {rule.description && <p>{rule.description}</p>}
        <RuleBody definition={rule} />
        <Notice tone={trial.failed ? "warn" : "neutral"}>
          On a sample of {asked.table}, it fails {count(trial.failed)} of {plural(trial.evaluated, "row")} and leaves{" "}
          {count(trial.unknown)} unknown.
          {repairs.length > 0 && (
            <span className="hint">The engine sent {plural(repairs.length, "mistake")} back to the model first.</span>
          )}
        </Notice>
      </Dialog>
    );
  }
  const sent = ai.send_values
    ? "the columns' names and types, and values of those that aren't sensitive"
    : "the columns' names and types, and no values";
  return (
    <Dialog
      title={title}
      description={`${ai.model} is sent your request, ${sent}.`}
      onClose={onClose}
      error={write.error}
      submit={{
        label: improves ? "Improve" : "Write",
        busy: write.isPending,
        disabled: !asked.table,
        onSubmit: () => write.mutate({ body: asked }),
      }}
    >
      <Field label={improves ? "What should change?" : "What should the rule demand?"}>
        <Textarea required value={asked.request} onChange={(request) => ask({ request })} />
      </Field>
      <div className="columns">
        <Field label="Table">
          <Picker options={tables} value={asked.table} onChange={(table) => ask({ table })} />
        </Field>
        <Field label="Applies to">
          <Select
            options={[
              { value: "row", label: "Each row" },
              { value: "dataset", label: "The whole table" },
            ]}
            value={asked.level}
            onChange={(level) => ask({ level })}
          />
        </Field>
      </div>
      <Field label="Other tables that it may read" optional>
        <MultiPicker
          options={tables.filter((it) => it !== asked.table)}
          value={asked.references ?? []}
          onChange={(references) => ask({ references })}
        />
      </Field>
    </Dialog>
  );
}
