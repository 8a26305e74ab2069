import { api } from "../../api/client";
import { Card, CheckSettings, Field, Input, Textarea } from "../../ui";
import type { StepProps } from "./draft";

export function About({ draft: { name, definition }, change, define, isNew }: StepProps & { isNew: boolean }) {
  const policy = api.useQuery("get", "/api/v1/settings");
  return (
    <div className="stack narrow">
      <Card title="What the rule is for">
        <div className="columns">
          <Field label="Name" hint="Checks and reports call it this. It can't be changed later.">
            <Input
              className="mono"
              autoFocus={isNew}
              disabled={!isNew}
              maxLength={200}
              placeholder="price_is_positive"
              value={name}
              onChange={(text) => change({ name: text.replace(/\s/g, "_") })}
            />
          </Field>
          <Field label="Owner" hint="The person or team that answers for it.">
            <Input value={definition.owner} onChange={(owner) => define({ owner: owner || undefined })} />
          </Field>
        </div>
        <Field label="Description" hint="What good data looks like. It is shown beside every failure.">
          <Textarea value={definition.description} onChange={(text) => define({ description: text || undefined })} />
        </Field>
      </Card>
      <Card title="When it fails" description="Each table that applies the rule can override these.">
        <CheckSettings value={definition} onChange={define} inherited={policy.data?.defaults} />
      </Card>
    </div>
  );
}
