import { Trash2 } from "lucide-react";
import { useNavigate } from "react-router";

import { refreshColumns, useColumns } from "../../api/catalog";
import { api } from "../../api/client";
import { useMe } from "../../shell/session";
import {
  Card,
  Checkbox,
  CheckSettings,
  ConfirmButton,
  Field,
  FormCard,
  Input,
  MultiPicker,
  NumberInput,
  Picker,
  SAVED,
} from "../../ui";
import { useWorkspace, type Workspace } from "../workspace";
import { ConnectionFields } from "./ConnectionFields";
import { describeCron } from "./cron";

const meta = { inlineError: true, success: "Saved" };

export function Settings() {
  const workspace = useWorkspace();
  const {
    table,
    details: { connection, revision },
  } = workspace;
  const isAdmin = useMe().may("admin");
  const navigate = useNavigate();
  const params = { path: { table } };
  const connect = api.useMutation("put", "/api/v1/tables/{table}/connection", {
    meta,
    // The Columns tab says so if the new source can't be read.
    onSuccess: () => void refreshColumns(table).catch(() => undefined),
  });
  const remove = api.useMutation("delete", "/api/v1/tables/{table}", {
    meta: { success: "Table removed" },
    onSuccess: () => void navigate("/tables", { state: SAVED }),
  });
  return (
    <div className="stack narrow">
      <About {...workspace} />
      <Schedule {...workspace} />
      <FormCard
        title="Connection"
        description="An admin sets this. It takes effect at once."
        readOnly={!isAdmin}
        saved={connection}
        onSave={(next) => connect.mutateAsync({ params, body: { revision, connection: next } })}
      >
        {(value, change) => <ConnectionFields value={value} onChange={change} />}
      </FormCard>
      {isAdmin && (
        <div>
          <ConfirmButton
            icon={Trash2}
            question={`Remove ${table}?`}
            consequence="Its checks go with it. Its data is not touched."
            action="Remove"
            onConfirm={() => remove.mutateAsync({ params })}
          >
            Remove this table
          </ConfirmButton>
        </div>
      )}
    </div>
  );
}

function About({ table, definition, define }: Workspace) {
  const columns = useColumns(table);
  const policy = api.useQuery("get", "/api/v1/settings").data;
  const text = (key: "description" | "owner" | "filter") => ({
    value: definition[key],
    onChange: (value: string) => define?.({ [key]: value || undefined }),
  });
  return (
    <Card title="How it is checked" description="These are saved and reviewed together with its checks.">
      <fieldset className="stack" disabled={!define}>
        <div className="columns">
          <Field label="Description">
            <Input {...text("description")} />
          </Field>
          <Field label="Owner">
            <Input {...text("owner")} />
          </Field>
        </div>
        <div className="columns">
          <Field label="Key" hint="The columns that name a failing row. It asserts nothing.">
            <MultiPicker
              options={columns.map(({ name }) => name)}
              value={definition.key ?? []}
              onChange={(key) => define?.({ key })}
            />
          </Field>
          <Field label="Percentage that may be rejected" hint="Past this, the gate is blocked.">
            <NumberInput
              min={0}
              max={100}
              placeholder="Any"
              value={definition.max_rejected}
              onChange={(max_rejected) => define?.({ max_rejected })}
            />
          </Field>
        </div>
        <Field label="Only rows where" hint="Other rows are filtered: neither checked nor published.">
          <Input className="mono" placeholder="A SQL predicate" {...text("filter")} />
        </Field>
        <h3>Defaults for its checks</h3>
        <CheckSettings
          value={definition.defaults ?? {}}
          onChange={(defaults) => define?.({ defaults })}
          inherited={policy?.defaults}
        />
      </fieldset>
    </Card>
  );
}

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

function Schedule({ table, details: { summary, revision }, define }: Workspace) {
  const mayPublish = useMe().may("approver");
  const save = api.useMutation("put", "/api/v1/tables/{table}/schedule", { meta });
  const saved = {
    cron: "",
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    publish: false,
    ...summary.schedule,
  };
  return (
    <FormCard
      title="Schedule"
      description="When the server runs the approved checks. It takes effect at once."
      readOnly={!define || (saved.publish && !mayPublish)}
      saved={saved}
      onSave={(schedule) =>
        save.mutateAsync({
          params: { path: { table } },
          body: { revision, schedule: schedule.cron.trim() ? schedule : null },
        })
      }
    >
      {({ cron, time_zone, publish }, change) => (
        <>
          <div className="columns">
            <Field
              label="Cron expression"
              hint={
                cron.trim()
                  ? (describeCron(cron) ?? "Minute, hour, day, month and weekday.")
                  : "Empty: it runs only when asked."
              }
            >
              <Input
                className="mono"
                placeholder="30 6 * * 1-5"
                value={cron}
                onChange={(next) => change({ cron: next })}
              />
            </Field>
            <Field label="Time zone">
              <Picker options={ZONES} value={time_zone} onChange={(next) => change({ time_zone: next })} />
            </Field>
          </div>
          <Checkbox
            label="Also publish and quarantine"
            hint="It takes an approver."
            disabled={!mayPublish}
            checked={publish}
            onChange={(next) => change({ publish: next })}
          />
        </>
      )}
    </FormCard>
  );
}
