import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { useTablePatterns } from "../api/catalog";
import { http, type Schemas } from "../api/client";
import { Checkbox, Dialog, Field, Input, MultiPicker, Select } from "../ui";

export const WHEN = { failing: "Any check fails", blocked: "Blocked or in error" };

const FORMATS = [
  { value: "json", label: "Signed JSON" },
  { value: "slack", label: "Slack message" },
] as const;

/** Without a `webhook`, it adds one. */
export function WebhookDialog({ webhook, onClose }: { webhook?: Schemas["Webhook"]; onClose: () => void }) {
  const [start] = useState(webhook);
  const [settings, setSettings] = useState<Schemas["WebhookSettings"]>(start?.settings ?? { name: "", url: "" });
  const change = (part: Partial<typeof settings>) => setSettings({ ...settings, ...part });
  const patterns = useTablePatterns();
  const save = useMutation({
    meta: { inlineError: true, success: "Webhook saved" },
    async mutationFn() {
      if (!start) await http.POST("/api/v1/webhooks", { body: settings });
      else
        await http.PUT("/api/v1/webhooks/{webhook}", {
          params: { path: { webhook: start.id } },
          body: { revision: start.revision, settings },
        });
    },
    onSuccess: onClose,
  });
  const isSlack = settings.format === "slack";
  return (
    <Dialog
      title={start ? "Edit the webhook" : "New webhook"}
      onClose={onClose}
      error={save.error}
      submit={{ label: "Save", busy: save.isPending, onSubmit: () => save.mutate() }}
    >
      <div className="columns">
        <Field label="Name">
          <Input required maxLength={100} value={settings.name} onChange={(name) => change({ name })} />
        </Field>
        <Field label="Format">
          <Select
            options={FORMATS}
            value={settings.format ?? "json"}
            onChange={(format) => change({ format, secret: undefined })}
          />
        </Field>
      </div>
      <Field
        label="URL"
        hint={
          isSlack
            ? "Slack's URLs are secrets: name the server's variable that holds it."
            : "Or ${NAME}, for a variable of the server's that holds it."
        }
      >
        <Input
          required
          className="mono"
          placeholder={isSlack ? "${SLACK_URL}" : "https://"}
          value={settings.url}
          onChange={(url) => change({ url })}
        />
      </Field>
      {!isSlack && (
        <Field label="Signing key" hint="The server's variable that holds it, never the key itself.">
          <Input
            required
            className="mono"
            placeholder="${ALERT_KEY}"
            value={settings.secret}
            onChange={(secret) => change({ secret })}
          />
        </Field>
      )}
      <div className="columns">
        <Field label="When">
          <Select
            options={(["failing", "blocked"] as const).map((value) => ({ value, label: WHEN[value] }))}
            value={settings.when ?? "failing"}
            onChange={(when) => change({ when })}
          />
        </Field>
        <Field label="Tables">
          <MultiPicker
            placeholder="All"
            options={patterns}
            create={(text) => `Use “${text}”`}
            value={settings.tables ?? []}
            onChange={(tables) => change({ tables })}
          />
        </Field>
      </div>
      <Checkbox label="Paused" checked={!!settings.paused} onChange={(paused) => change({ paused })} />
    </Dialog>
  );
}
