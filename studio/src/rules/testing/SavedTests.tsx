import { showScalar } from "../../lib/literal";
import { Card, DataTable, Disclosure, Value } from "../../ui";
import { type Case, casesOf, columnsOf, EXPECTATIONS, type RuleTest, type TestRow } from "./tests";

function shown(row: TestRow, name: string) {
  const value = row[name];
  return <Value value={value == null || typeof value === "string" ? value : showScalar(value)} />;
}

export function SavedTests({ tests }: { tests: readonly RuleTest[] }) {
  return (
    <Card title="Tests">
      {tests.length === 0 && <p className="muted">It has none. Edit the rule to keep some rows as a test.</p>}
      {tests.map((test, index) => {
        const cases = casesOf(test);
        const title = test.name ?? `Test ${index + 1}`;
        return (
          <div key={index} className="stack tight">
            <h3>{title}</h3>
            <DataTable
              label={title}
              rows={cases}
              rowKey={(_, place) => place}
              columns={[
                { header: "Expected", width: 160, cell: ({ list }) => EXPECTATIONS[list] },
                ...columnsOf(cases.map(({ values }) => values)).map((name) => ({
                  header: name,
                  cell: ({ values }: Case) => shown(values, name),
                })),
              ]}
            />
            {Object.entries(test.tables ?? {}).map(([table, rows]) => (
              <Disclosure key={table} title={`In place of ${table}`}>
                <DataTable
                  label={`Rows in place of ${table}`}
                  rows={rows}
                  rowKey={(_, place) => place}
                  columns={columnsOf(rows).map((name) => ({ header: name, cell: (row: TestRow) => shown(row, name) }))}
                />
              </Disclosure>
            ))}
          </div>
        );
      })}
    </Card>
  );
}
