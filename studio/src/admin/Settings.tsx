import { api } from "../api/client";
import { Checkbox, CheckSettings, Field, FormCard, Loaded, NumberInput } from "../ui";

const meta = { inlineError: true, success: "Saved" };

export function Defaults() {
  const save = api.useMutation("put", "/api/v1/settings", { meta });
  return (
    <div className="narrow">
      <Loaded query={api.useQuery("get", "/api/v1/settings")}>
        {(saved) => (
          <FormCard
            title="Defaults"
            description="For checks that get no setting from themselves, their rule or their table."
            saved={saved}
            onSave={(body) => save.mutateAsync({ body })}
          >
            {(policy, change) => (
              <>
                <CheckSettings value={policy.defaults} onChange={(defaults) => change({ defaults })} />
                <Checkbox
                  label="People may approve their own changes"
                  hint="Otherwise every change takes a second person."
                  checked={policy.self_approval}
                  onChange={(self_approval) => change({ self_approval })}
                />
              </>
            )}
          </FormCard>
        )}
      </Loaded>
    </div>
  );
}

const DAYS = { min: 1, max: 36_500, step: 1, placeholder: "For ever" };

export function Retention() {
  const save = api.useMutation("put", "/api/v1/settings/retention", { meta });
  return (
    <div className="narrow">
      <Loaded query={api.useQuery("get", "/api/v1/settings/retention")}>
        {(saved) => (
          <FormCard
            title="Retention"
            description="Whatever is older is deleted as soon as you save, and can't be brought back."
            saved={saved}
            onSave={(body) => save.mutateAsync({ body })}
          >
            {(retention, change) => (
              <div className="columns">
                <Field label="Days to keep failing rows" hint="Their counts stay.">
                  <NumberInput
                    {...DAYS}
                    value={retention.evidence_days}
                    onChange={(evidence_days) => change({ evidence_days })}
                  />
                </Field>
                <Field label="Days to keep runs" hint="With their scores and jobs.">
                  <NumberInput {...DAYS} value={retention.run_days} onChange={(run_days) => change({ run_days })} />
                </Field>
              </div>
            )}
          </FormCard>
        )}
      </Loaded>
    </div>
  );
}
