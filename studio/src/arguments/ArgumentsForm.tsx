import "./arguments.css";

import { useColumns, useTableNames } from "../api/catalog";
import type { KnownColumn } from "../editor/sql";
import { withEntry } from "../lib/collections";
import { words } from "../lib/format";
import { Checkbox, Field, Input, ListInput, MultiPicker, NumberInput, Picker, Prose, Select, ValueInput } from "../ui";
import type { Argument } from "./describe";
import { ExpectedColumns } from "./ExpectedColumns";

interface ArgumentsFormProps {
  fields: readonly Argument[];
  /** A check's `with`. What is left empty is left out. */
  value: Record<string, unknown>;
  onChange: (value: Record<string, unknown>) => void;
  /** The checked table's columns. */
  columns: readonly KnownColumn[];
  /** Offers `{{slots}}` too, for a rule that is bound to its columns later. */
  slots?: boolean;
}

/** A form for a rule's arguments. */
export function ArgumentsForm({ fields, value, onChange, columns, slots }: ArgumentsFormProps) {
  const hasReference = fields.some(({ kind }) => kind === "table");
  const reference = useColumns(hasReference && typeof value.table === "string" ? value.table : undefined);
  return (
    <div className="arguments">
      {fields.map((field) => {
        const { name, kind, description, required } = field;
        const set = (next: unknown) => onChange(withEntry(value, name, isEmpty(next) ? undefined : next));
        const hint = description && <Prose text={description} />;
        if (kind === "boolean") {
          const checked = value[name] === true;
          return (
            <Checkbox
              key={name}
              label={words(name)}
              hint={hint}
              checked={checked}
              onChange={(on) => set(on || undefined)}
            />
          );
        }
        if (kind === "expected-columns") {
          return <ExpectedColumns key={name} value={value[name]} onChange={set} columns={columns} />;
        }
        const isOwn = !kind.startsWith("reference");
        // The schemas leave the checked columns optional only because `each` may bind them.
        const optional = !required && field !== fields[0];
        return (
          <Field key={name} label={words(name)} hint={hint} optional={optional}>
            <Control
              field={field}
              value={value[name]}
              onChange={set}
              columns={isOwn ? columns : reference}
              slots={slots && isOwn}
            />
          </Field>
        );
      })}
    </div>
  );
}

function isEmpty(value: unknown): boolean {
  return value === "" || (Array.isArray(value) && value.length === 0);
}

interface ControlProps extends Pick<ArgumentsFormProps, "columns" | "slots"> {
  field: Argument;
  value: unknown;
  onChange: (value: unknown) => void;
}

function Control({ field: { name, kind, choices = [], placeholder }, value, onChange, columns, slots }: ControlProps) {
  const tables = useTableNames();
  const text = typeof value === "string" ? value : undefined;
  const slot = `{{${name === "columns" ? "column" : name}}}`;
  const picking = {
    options: [
      ...(slots ? [{ value: slot, label: slot, detail: "chosen on each table" }] : []),
      ...columns.map(({ name, type }) => ({ value: name, label: name, detail: type ?? undefined })),
    ],
    create: (typed: string) => `Use “${typed}”`,
  };
  switch (kind) {
    case "column":
    case "reference-column":
      return <Picker {...picking} value={text} onChange={onChange} />;
    case "columns":
    case "reference-columns":
      return <MultiPicker {...picking} value={[value ?? []].flat().map(String)} onChange={onChange} />;
    case "table":
      return <Picker options={tables} value={text} onChange={onChange} />;
    case "choice": {
      const none = { value: "", label: placeholder ? `Default (${placeholder})` : "Choose…" };
      return <Select options={[none, ...choices]} value={text} onChange={onChange} />;
    }
    case "number":
      if (value !== undefined && typeof value !== "number") break;
      return <NumberInput value={value} onChange={onChange} placeholder={placeholder} />;
    case "text":
      if (choices.length) return <Picker options={choices} create={picking.create} value={text} onChange={onChange} />;
      return <Input className="mono" value={text} onChange={onChange} placeholder={placeholder} />;
    case "values":
      return <ListInput value={value} onChange={onChange} placeholder={placeholder || "a, b, c"} />;
  }
  return <ValueInput value={value} onChange={onChange} placeholder={placeholder} />;
}
