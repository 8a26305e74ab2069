import { Plus, X } from "lucide-react";

import { removed, replaced } from "../../lib/collections";
import { Button, Field, IconButton, Input, Picker, Select } from "../../ui";
import { type Choice, OperandPicker, useJoinedChoices } from "./OperandPicker";
import { TablePath } from "./TablePath";
import { aliasOf, type Join, spell } from "./tree";

interface JoinsProps {
  joins: readonly Join[];
  /** The monitored table's side of a key. */
  own: readonly Choice[];
  onChange: (joins: Join[]) => void;
}

export function Joins({ joins, own, onChange }: JoinsProps) {
  const joined = useJoinedChoices(joins);

  function change(index: number, join: Join) {
    const others = removed(joins, index);
    const isNewTable = join.table !== joins[index]?.table;
    onChange(replaced(joins, index, isNewTable ? { ...join, as: freeAlias(join.table, others) } : join));
  }

  return (
    <div className="stack tight">
      {joins.map((join, index) => (
        <JoinCard
          key={index}
          label={`Join ${index + 1}`}
          join={join}
          earlier={[...own, ...joined.slice(0, index).flat()]}
          columns={joined[index] ?? []}
          onChange={(next) => change(index, next)}
          onRemove={() => onChange(removed(joins, index))}
        />
      ))}
      <div>
        <Button small icon={Plus} onClick={() => onChange([...joins, { table: "", type: "left", on: { "": "" } }])}>
          Add a join
        </Button>
      </div>
    </div>
  );
}

/** The table's initial, numbered if another join has it. */
function freeAlias(table: string, others: readonly Join[]): string {
  const initial = /[a-z]/i.exec(table.split(".").at(-1) ?? "")?.[0].toLowerCase() ?? "t";
  const taken = others.map(aliasOf);
  let alias = initial;
  for (let number = 2; taken.includes(alias); number++) alias = `${initial}${number}`;
  return alias;
}

interface JoinCardProps {
  label: string;
  join: Join;
  earlier: readonly Choice[];
  columns: readonly Choice[];
  onChange: (join: Join) => void;
  onRemove: () => void;
}

function JoinCard({ label, join, earlier, columns, onChange, onRemove }: JoinCardProps) {
  const keys = Object.entries(join.on);
  const setKeys = (next: [string, string][]) => onChange({ ...join, on: Object.fromEntries(next) });
  const theirs = columns.map(({ operand, detail }) => ({ value: operand.column ?? "", label: spell(operand), detail }));
  return (
    <div className="join stack tight" role="group" aria-label={label}>
      <div className="join-head">
        <TablePath value={join.table} onChange={(table) => onChange({ ...join, table, on: { "": "" } })} />
        <Field label="Alias">
          <Input className="mono" value={join.table && aliasOf(join)} onChange={(as) => onChange({ ...join, as })} />
        </Field>
        <IconButton label={`Remove ${label.toLowerCase()}`} icon={X} onClick={onRemove} />
      </div>
      {join.table && (
        <>
          {keys.map(([ours, their], index) => (
            <div key={index} className="row" role="group" aria-label={`Key ${index + 1}`}>
              <span className="muted join-word">{index === 0 ? "on" : "and"}</span>
              <OperandPicker
                label="Our column"
                value={ours}
                choices={earlier}
                onChange={(operand) => setKeys(replaced(keys, index, [spell(operand), their]))}
              />
              <span className="muted">=</span>
              <Picker
                aria-label="Their column"
                className="mono operand"
                placeholder="Column…"
                options={theirs}
                create={(text) => `Use “${text}”`}
                value={their}
                onChange={(column) => setKeys(replaced(keys, index, [ours, column]))}
              />
              {keys.length > 1 && (
                <IconButton small label="Remove key" icon={X} onClick={() => setKeys(removed(keys, index))} />
              )}
              {index === keys.length - 1 && ours && (
                <IconButton small label="Add a key" icon={Plus} onClick={() => setKeys([...keys, ["", ""]])} />
              )}
            </div>
          ))}
          <label className="row">
            <span className="muted">A row with no partner</span>
            <Select
              value={join.type ?? "left"}
              onChange={(type) => onChange({ ...join, type })}
              options={[
                { value: "left", label: "is judged with NULLs (left join)" },
                { value: "inner", label: "is unknown (inner join)" },
              ]}
            />
          </label>
        </>
      )}
    </div>
  );
}
