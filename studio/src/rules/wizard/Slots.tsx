import { useColumns, useTableNames, useTagNames } from "../../api/catalog";
import { withEntry } from "../../lib/collections";
import { Card, Field, Picker, Select } from "../../ui";
import { columnFor, type StepProps } from "./draft";

/** The table that the draft is tried on, and the column that stands in for each slot. */
export function SampleTable({ draft: { table, mapping }, change, verdict }: StepProps) {
  const tables = useTableNames();
  const columns = useColumns(table);
  const options = columns.map(({ name, type }) => ({ value: name, label: name, detail: type }));
  const slots = table ? (verdict.analysis?.column_slots ?? []) : [];
  return (
    <Card title="Try it on">
      <Field
        label="Sample table"
        hint="It gives columns to choose from, and rows to test on. The rule isn't tied to it."
      >
        <Picker options={tables} value={table} onChange={(next) => change({ table: next, mapping: {} })} />
      </Field>
      {slots.map((slot) => {
        const column = columnFor(slot, mapping, columns);
        return (
          <Field key={slot} label={<code>{`{{${slot}}}`}</code>}>
            <Picker
              className="mono"
              placeholder="Choose its column…"
              options={options}
              value={column}
              onChange={(next) => change({ mapping: withEntry(mapping, slot, next === slot ? undefined : next) })}
            />
          </Field>
        );
      })}
    </Card>
  );
}

export function SlotTags({ draft: { definition }, define, verdict }: StepProps) {
  const tags = useTagNames();
  const slots = [...new Set([...(verdict.analysis?.column_slots ?? []), ...Object.keys(definition.tags ?? {})])];
  if (tags.length === 0 || slots.length === 0) return null;
  return (
    <Card title="Apply by tag" description="The rule then applies itself to every column with the tag.">
      {slots.map((slot) => (
        <Field key={slot} label={`Tag for ${slot}`}>
          <Select
            options={[{ value: "", label: "None" }, ...tags]}
            value={definition.tags?.[slot]}
            onChange={(tag) => define({ tags: withEntry(definition.tags, slot, tag || undefined) })}
          />
        </Field>
      ))}
    </Card>
  );
}
