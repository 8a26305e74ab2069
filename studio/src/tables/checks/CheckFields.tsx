import type { Schemas } from "../../api/client";
import { ArgumentsForm } from "../../arguments";
import type { KnownColumn } from "../../editor/sql";
import { withEntry } from "../../lib/collections";
import { Checkbox, CheckSettings, Disclosure, Field, Input, MultiPicker, NumberInput, Select } from "../../ui";
import type { Entry } from "./lines";
import type { RuleForm } from "./useRule";
import { VersionSelect } from "./VersionSelect";

interface CheckFieldsProps {
  entry: Entry;
  onChange: (part: Partial<Entry>) => void;
  rule: RuleForm;
  columns: readonly KnownColumn[];
  inherited: Schemas["CheckDefaults"];
}

const NULLS = [
  { value: "skip", label: "is counted as unknown" },
  { value: "fail", label: "fails" },
] as const;

export function CheckFields({
  entry,
  onChange,
  rule: { fields, eachField, isRegistered },
  columns,
  inherited,
}: CheckFieldsProps) {
  const { each } = entry;
  // An item of `each` may be a list of columns, which is shown as one.
  const spell = (item: unknown) => [item].flat().join(" + ");
  const text = (key: "name" | "filter" | "description" | "owner") => ({
    value: entry[key],
    onChange: (value: string) => onChange({ [key]: value || undefined }),
  });

  function repeat(on: boolean) {
    const name = eachField?.name ?? "";
    if (on) onChange({ each: [entry.with?.[name] ?? []].flat(), with: withEntry(entry.with, name, undefined) });
    else onChange({ each: undefined });
  }

  return (
    <>
      {isRegistered && (
        <div className="arguments">
          <Field label="Version" hint="The latest follows each approved change to the rule.">
            <VersionSelect value={entry.rule} onChange={(rule) => onChange({ rule })} />
          </Field>
        </div>
      )}
      {each && (
        <Field label="Each of these columns">
          <MultiPicker
            options={columns.map(({ name }) => name)}
            value={each.map(spell)}
            onChange={(names) =>
              onChange({ each: names.map((name) => each.find((item) => spell(item) === name) ?? name) })
            }
          />
        </Field>
      )}
      <ArgumentsForm
        fields={fields.filter((field) => !each || field !== eachField)}
        value={entry.with ?? {}}
        onChange={(given) => onChange({ with: given })}
        columns={columns}
      />
      {eachField && <Checkbox label="One check for each of several columns" checked={!!each} onChange={repeat} />}
      <CheckSettings value={entry} onChange={onChange} inherited={inherited} />
      <Disclosure
        title="More"
        hint="Name, filter and unknown rows"
        open={!!(entry.filter ?? entry.nulls ?? entry.max_failed ?? entry.max_unknown)}
      >
        <div className="columns">
          <Field label="Name" optional hint="Its history follows the name.">
            <Input className="mono" {...text("name")} />
          </Field>
          <Field label="Owner" optional>
            <Input {...text("owner")} />
          </Field>
          <Field label="Description" optional>
            <Input {...text("description")} />
          </Field>
        </div>
        <Field label="Only rows where" optional>
          <Input className="mono" placeholder="status <> 'test'" {...text("filter")} />
        </Field>
        <div className="columns">
          <Field label="A row with no verdict">
            <Select
              options={NULLS}
              value={entry.nulls ?? "skip"}
              onChange={(nulls) => onChange({ nulls: nulls === "skip" ? undefined : nulls })}
            />
          </Field>
          <Field label="Rows that may fail" optional hint="In place of a threshold.">
            <NumberInput
              min={0}
              step={1}
              value={entry.max_failed}
              onChange={(max_failed) => onChange({ max_failed })}
            />
          </Field>
          <Field label="Percentage that may be unknown" optional>
            <NumberInput
              min={0}
              max={100}
              value={entry.max_unknown}
              onChange={(max_unknown) => onChange({ max_unknown })}
            />
          </Field>
        </div>
      </Disclosure>
    </>
  );
}
