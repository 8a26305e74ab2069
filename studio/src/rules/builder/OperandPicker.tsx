import { useColumnsOfEach } from "../../api/catalog";
import type { KnownColumn } from "../../editor/sql";
import { Picker } from "../../ui";
import { aliasOf, type Join, type Operand, spell } from "./tree";

export interface Choice {
  operand: Operand;
  detail?: string;
}

/** The slots in use, then the sample table's columns as slots of the same names. */
export function ownChoices(slots: readonly string[], columns: readonly KnownColumn[]): Choice[] {
  const unused = columns.filter(({ name }) => !slots.includes(name));
  return [
    ...slots.map((slot) => ({ operand: { slot }, detail: "slot" })),
    ...unused.map(({ name, type }) => ({
      operand: /^[A-Za-z_]\w*$/.test(name) ? { slot: name } : { column: name },
      detail: type ?? undefined,
    })),
  ];
}

/** The columns that each join brings. */
export function useJoinedChoices(joins: readonly Join[]): Choice[][] {
  const columns = useColumnsOfEach(joins.map(({ table }) => table));
  return joins.map((join, index) =>
    (columns[index] ?? []).map(({ name, type }) => ({
      operand: { column: name, from: aliasOf(join) },
      detail: type ?? undefined,
    })),
  );
}

/** The operand that was picked by this text. A text that names none makes a new slot. */
export function operandFor(text: string, choices: readonly Choice[]): Operand {
  return choices.find(({ operand }) => spell(operand) === text)?.operand ?? { slot: slotName(text) };
}

function slotName(text: string): string {
  return text.replace(/[{}]/g, "").trim().replace(/\W+/g, "_");
}

export function pickerProps(choices: readonly Choice[]) {
  return {
    options: choices.map(({ operand, detail }) => ({ value: spell(operand), label: spell(operand), detail })),
    create: (text: string) => `New slot {{${slotName(text)}}}`,
    placeholder: "Column…",
    className: "mono operand",
  };
}

interface OperandPickerProps {
  label: string;
  value: string;
  choices: readonly Choice[];
  onChange: (operand: Operand) => void;
}

export function OperandPicker({ label, value, choices, onChange }: OperandPickerProps) {
  const pick = (text: string) => onChange(operandFor(text, choices));
  return <Picker aria-label={label} {...pickerProps(choices)} value={value} onChange={pick} />;
}
