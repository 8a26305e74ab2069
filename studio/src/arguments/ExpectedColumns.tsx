import { ListPlus, Plus, X } from "lucide-react";

import type { KnownColumn } from "../editor/sql";
import { removed, replaced } from "../lib/collections";
import { Button, Checkbox, IconButton, Input } from "../ui";

interface Expected extends KnownColumn {
  nullable?: boolean;
  optional?: boolean;
}

interface ExpectedColumnsProps {
  value: unknown;
  onChange: (value: Expected[]) => void;
  columns: readonly KnownColumn[];
}

/** The columns that `has_schema` expects. */
export function ExpectedColumns({ value, onChange, columns }: ExpectedColumnsProps) {
  const expected = Array.isArray(value) ? (value as Expected[]) : [];
  return (
    <fieldset className="stack tight whole-row">
      <legend className="field-label">Columns</legend>
      {expected.map((column, index) => {
        const change = (part: Partial<Expected>) => onChange(replaced(expected, index, { ...column, ...part }));
        return (
          <div key={index} className="row" role="group" aria-label={`Column ${index + 1}`}>
            <Input className="grow" aria-label="Name" value={column.name} onChange={(name) => change({ name })} />
            <Input
              aria-label="Type"
              placeholder="any type"
              value={column.type}
              onChange={(type) => change({ type: type || undefined })}
            />
            <Checkbox
              label="Nullable"
              checked={column.nullable ?? true}
              onChange={(nullable) => change({ nullable })}
            />
            <Checkbox
              label="Optional"
              checked={column.optional ?? false}
              onChange={(optional) => change({ optional })}
            />
            <IconButton small label="Remove" icon={X} onClick={() => onChange(removed(expected, index))} />
          </div>
        );
      })}
      <div className="row">
        <Button small icon={Plus} onClick={() => onChange([...expected, { name: "" }])}>
          Add a column
        </Button>
        {columns.length > 0 && (
          <Button small icon={ListPlus} onClick={() => onChange(columns.map(({ name, type }) => ({ name, type })))}>
            Use the table's columns
          </Button>
        )}
      </div>
    </fieldset>
  );
}
