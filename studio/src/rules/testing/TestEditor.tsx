import { Plus, Trash2, X } from "lucide-react";
import { useState } from "react";

import { useColumns } from "../../api/catalog";
import type { Schemas } from "../../api/client";
import { removed, replaced } from "../../lib/collections";
import {
  Button,
  Card,
  type Column,
  DataTable,
  IconButton,
  Input,
  Notice,
  Picker,
  Prose,
  Select,
  StatusBadge,
  ValueInput,
} from "../../ui";
import { casesOf, columnsOf, EXPECTATIONS, LISTS, namedIn, type RuleTest, type TestRow, withCases } from "./tests";
import { VerdictBadge } from "./VerdictBadge";

interface TestEditorProps {
  number: number;
  test: RuleTest;
  result?: Schemas["TestResult"];
  analysis: Schemas["Analysis"];
  definition: Schemas["RuleDefinition"];
  onChange: (test: RuleTest) => void;
  onRemove: () => void;
}

export function TestEditor({ number, test, result, analysis, definition, onChange, onRemove }: TestEditorProps) {
  const cases = casesOf(test);
  const rows = cases.map(({ values }) => values);
  const setCases = (next: typeof cases) => onChange(withCases(test, next));
  const setRows = (next: TestRow[]) =>
    setCases(next.map((values, index) => ({ list: cases[index]?.list ?? "valid", values })));
  const expectation: Column<TestRow> = {
    header: "Expected",
    width: 150,
    cell: (values, index) => (
      <Select
        className="quiet"
        aria-label={`Expected of row ${index + 1}`}
        options={LISTS.map((value) => ({ value, label: EXPECTATIONS[value] }))}
        value={cases[index]?.list}
        onChange={(list) => setCases(replaced(cases, index, { list, values }))}
      />
    ),
  };
  const verdict: Column<TestRow> = {
    header: "Verdict",
    width: 150,
    cell: (_, index) => {
      const row = result?.rows[index];
      if (!row) return <span className="muted">…</span>;
      return (
        <div className="row nowrap">
          <VerdictBadge verdict={row.found} />
          {row.found !== row.expected && <span className="text-bad">not as expected</span>}
        </div>
      );
    },
  };
  const actions = (
    <>
      <Input
        aria-label="What the test shows"
        placeholder="What it shows"
        value={test.name}
        onChange={(name) => onChange({ ...test, name: name || undefined })}
      />
      <IconButton label={`Remove test ${number}`} icon={Trash2} onClick={onRemove} />
    </>
  );
  return (
    <Card
      title={
        <span className="row">
          Test {number} {result && <StatusBadge status={result.status} />}
        </span>
      }
      actions={actions}
    >
      <RowGrid
        label={`Rows of test ${number}`}
        rows={rows}
        columns={analysis.column_slots}
        leading={[expectation, verdict]}
        onChange={setRows}
        onAdd={() => setCases([...cases, { list: cases.at(-1)?.list ?? "valid", values: {} }])}
        onRemove={(index) => setCases(removed(cases, index))}
      />
      {[...new Set([...Object.keys(test.tables ?? {}), ...analysis.reads])].map((table) => (
        <ReferenceRows
          key={table}
          table={table}
          definition={definition}
          rows={test.tables?.[table] ?? []}
          onChange={(next) => onChange({ ...test, tables: { ...test.tables, [table]: next } })}
        />
      ))}
      {result?.error && (
        <Notice tone="warn">
          <Prose text={result.error} />
        </Notice>
      )}
    </Card>
  );
}

interface ReferenceRowsProps {
  table: string;
  definition: Schemas["RuleDefinition"];
  rows: TestRow[];
  onChange: (rows: TestRow[]) => void;
}

function ReferenceRows({ table, definition, rows, onChange }: ReferenceRowsProps) {
  const columns = namedIn(
    definition,
    useColumns(table).map(({ name }) => name),
  );
  return (
    <div className="stack tight">
      <h3>In place of {table}</h3>
      <RowGrid
        label={`Rows in place of ${table}`}
        rows={rows}
        columns={columns}
        onChange={onChange}
        onAdd={() => onChange([...rows, {}])}
        onRemove={(index) => onChange(removed(rows, index))}
      />
    </div>
  );
}

interface RowGridProps {
  label: string;
  rows: TestRow[];
  /** Shown even while no row has them. */
  columns: readonly string[];
  leading?: Column<TestRow>[];
  onChange: (rows: TestRow[]) => void;
  onAdd: () => void;
  onRemove: (index: number) => void;
}

function RowGrid({ label, rows, columns, leading = [], onChange, onAdd, onRemove }: RowGridProps) {
  const [added, setAdded] = useState<string[]>([]);
  const cells = columnsOf(rows, [...columns, ...added]).map((name): Column<TestRow> => ({
    header: name,
    cell: (row, index) => (
      <ValueInput
        className="mono quiet"
        aria-label={`${name} of row ${index + 1}`}
        placeholder="NULL"
        value={row[name] ?? undefined}
        onChange={(value) => onChange(replaced(rows, index, { ...row, [name]: value ?? null }))}
      />
    ),
  }));
  const remove: Column<TestRow> = {
    header: "Remove",
    hideHeader: true,
    width: 40,
    cell: (_, index) => <IconButton small label={`Remove row ${index + 1}`} icon={X} onClick={() => onRemove(index)} />,
  };
  return (
    <div className="stack tight">
      <DataTable label={label} rows={rows} rowKey={(_, index) => index} columns={[...leading, ...cells, remove]} />
      <div className="row">
        <Button small icon={Plus} onClick={onAdd}>
          Add a row
        </Button>
        <Picker
          className="quiet"
          aria-label="Add a column"
          placeholder="Add a column"
          options={[]}
          create={(name) => `Add “${name}”`}
          value=""
          onChange={(name) => setAdded([...added, name])}
        />
      </div>
    </div>
  );
}
