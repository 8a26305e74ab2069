import { api } from "../api/client";
import { Checkbox, Field, FormCard, Input, Loaded, NumberInput } from "../ui";

export function Ai() {
  const save = api.useMutation("put", "/api/v1/settings/ai", { meta: { inlineError: true, success: "Saved" } });
  return (
    <div className="narrow">
      <Loaded query={api.useQuery("get", "/api/v1/settings/ai")}>
        {(saved) => (
          <FormCard
            title="Language model"
            description="Any OpenAI-compatible endpoint. It drafts rules, and never judges data."
            saved={saved}
            onSave={(body) => save.mutateAsync({ body })}
          >
            {(ai, change) => (
              <>
                <Checkbox
                  label="Let authors draft rules with AI"
                  checked={!!ai.enabled}
                  onChange={(enabled) => change({ enabled })}
                />
                <Field label="Endpoint" hint="What comes before /chat/completions.">
                  <Input
                    className="mono"
                    required={ai.enabled}
                    placeholder="http://localhost:8080/v1"
                    value={ai.url}
                    onChange={(url) => change({ url })}
                  />
                </Field>
                <div className="columns">
                  <Field label="Model">
                    <Input
                      className="mono"
                      required={ai.enabled}
                      value={ai.model}
                      onChange={(model) => change({ model })}
                    />
                  </Field>
                  <Field label="Key" optional hint="The server's variable that holds it, never the key itself.">
                    <Input
                      className="mono"
                      placeholder="${AI_KEY}"
                      value={ai.key}
                      onChange={(key) => change({ key: key || null })}
                    />
                  </Field>
                  <Field label="Seconds to wait">
                    <NumberInput
                      required
                      min={1}
                      max={600}
                      step={1}
                      value={ai.timeout_seconds}
                      onChange={(timeout_seconds) => change({ timeout_seconds })}
                    />
                  </Field>
                </div>
                <Checkbox
                  label="Also send ranges and commonest values"
                  hint="Never those of sensitive columns. Without this, the model sees no values."
                  checked={!!ai.send_values}
                  onChange={(send_values) => change({ send_values })}
                />
              </>
            )}
          </FormCard>
        )}
      </Loaded>
    </div>
  );
}
