import type { Schemas } from "../api/client";
import { words } from "../lib/format";
import { Field, NumberInput, Select } from "./Field";

type Settings = Schemas["CheckDefaults"];

const SEVERITIES = ["low", "medium", "high", "critical"] as const;
const GATES = {
  block: "Failing rows are rejected, and nothing publishes if the threshold is missed.",
  reject: "Failing rows are rejected, and the others may publish.",
  warn: "Failing rows are recorded, and stay accepted.",
};

interface CheckSettingsProps {
  value: Settings;
  onChange: (value: Settings) => void;
  /** What holds where a setting is left empty. */
  inherited?: Settings;
}

/** Severity, threshold and gate, each of which may be left to a default. */
export function CheckSettings({ value: { severity, threshold, gate }, onChange, inherited }: CheckSettingsProps) {
  const change = (part: Settings) => onChange({ severity, threshold, gate, ...part });
  const usualGate = inherited?.gate ?? "block";
  const choices = <T extends string>(usual: string, values: readonly T[]) => [
    { value: "" as const, label: `Default (${usual})` },
    ...values.map((value) => ({ value, label: words(value) })),
  ];
  return (
    <div className="columns">
      <Field label="Severity" hint="How much a failure matters to people. It changes no verdict.">
        <Select
          options={choices(inherited?.severity ?? "medium", SEVERITIES)}
          value={severity}
          onChange={(it) => change({ severity: it || undefined })}
        />
      </Field>
      <Field label="Threshold" hint="The percentage of rows that must not fail.">
        <NumberInput
          min={0}
          max={100}
          placeholder={`Default (${inherited?.threshold ?? 100})`}
          value={threshold}
          onChange={(it) => change({ threshold: it })}
        />
      </Field>
      <Field label="Gate" hint={GATES[gate ?? usualGate]}>
        <Select
          options={choices(usualGate, ["block", "reject", "warn"] as const)}
          value={gate}
          onChange={(it) => change({ gate: it || undefined })}
        />
      </Field>
    </div>
  );
}
