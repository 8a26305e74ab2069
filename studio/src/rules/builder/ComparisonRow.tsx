import { ListInput, type Option, Select, ValueInput } from "../../ui";
import { type Choice, OperandPicker } from "./OperandPicker";
import { type Comparison, type Operand, shapeOf, spell, type Test } from "./tree";

const COMPARISONS: Record<Comparison, string> = {
  "=": "equals",
  "<>": "differs from",
  "<": "is less than",
  "<=": "is at most",
  ">": "is more than",
  ">=": "is at least",
  in: "is one of",
  not_in: "is none of",
  between: "is between",
  not_between: "is not between",
  is_null: "is NULL",
  is_not_null: "is not NULL",
  contains: "contains",
  starts_with: "starts with",
  ends_with: "ends with",
  matches: "matches pattern",
};
const OPERATORS = Object.entries(COMPARISONS).map(([value, label]) => ({ value: value as Comparison, label }));
const TEXT_OPERATORS: Test["op"][] = ["contains", "starts_with", "ends_with", "matches"];

const AGGREGATES: Option<NonNullable<Operand["aggregate"]> | "">[] = [
  { value: "", label: "each row's" },
  { value: "count", label: "count of" },
  { value: "count_distinct", label: "distinct count of" },
  { value: "sum", label: "sum of" },
  { value: "avg", label: "mean of" },
  { value: "min", label: "least of" },
  { value: "max", label: "greatest of" },
  { value: "stddev", label: "deviation of" },
  { value: "median", label: "median of" },
];

export interface Scope {
  choices: readonly Choice[];
  /** Whether figures over groups are offered. */
  aggregates: boolean;
}

interface RowProps {
  test: Test;
  scope: Scope;
  onChange: (test: Test) => void;
}

export function ComparisonRow({ test, scope, onChange }: RowProps) {
  const { op, value, other, ...left } = test;
  const shape = shapeOf(op);
  const setValue = (next: unknown) => onChange({ ...test, value: next as Test["value"] });
  const bounds = Array.isArray(value) ? value : [];

  function setOperator(next: Comparison) {
    onChange(shapeOf(next) === shape ? { ...test, op: next } : { ...left, op: next });
  }

  return (
    <>
      <Side label="Column" operand={left} scope={scope} onChange={(next) => onChange({ ...next, op, value, other })} />
      <Select aria-label="Comparison" options={OPERATORS} value={op} onChange={setOperator} />
      {shape === "one" && (
        <Select
          aria-label="Compare with"
          options={["value", "column"]}
          value={other ? "column" : "value"}
          onChange={(kind) => onChange({ ...left, op, other: kind === "column" ? {} : undefined })}
        />
      )}
      {other && (
        <Side label="Other column" operand={other} scope={scope} onChange={(it) => onChange({ ...test, other: it })} />
      )}
      {shape === "one" && !other && (
        <ValueInput aria-label="Value" value={value} onChange={setValue} isText={TEXT_OPERATORS.includes(op)} />
      )}
      {shape === "list" && !other && <ListInput aria-label="Values" value={value} onChange={setValue} />}
      {shape === "bounds" && (
        <>
          <ValueInput aria-label="From" value={bounds[0] ?? undefined} onChange={(it) => setValue([it, bounds[1]])} />
          <span className="muted">and</span>
          <ValueInput aria-label="To" value={bounds[1] ?? undefined} onChange={(it) => setValue([bounds[0], it])} />
        </>
      )}
    </>
  );
}

interface SideProps {
  label: string;
  operand: Operand;
  scope: Scope;
  onChange: (operand: Operand) => void;
}

function Side({ label, operand, scope, onChange }: SideProps) {
  const { aggregate } = operand;
  return (
    <>
      {(scope.aggregates || aggregate) && (
        <Select
          aria-label={`Figure of the ${label.toLowerCase()}`}
          options={AGGREGATES}
          value={aggregate}
          onChange={(next) => onChange({ ...operand, aggregate: next || undefined })}
        />
      )}
      <OperandPicker
        label={label}
        value={spell(operand) || (aggregate === "count" ? "rows" : "")}
        choices={scope.choices}
        onChange={(next) => onChange({ ...next, aggregate })}
      />
    </>
  );
}
