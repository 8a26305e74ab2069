import { bodyOf, http, type Schemas } from "../../api/client";
import { parseScalar, showScalar } from "../../lib/literal";
import { namedIn, type TestRow } from "./tests";

const READ = 200;

/**
 * A start for a test's reference rows: those among the table's first that share a value with the tested rows, in the
 * column where most do. The test is run at once, so a wrong guess shows.
 */
export async function likelyPartners(
  table: string,
  definition: Schemas["RuleDefinition"],
  tested: readonly TestRow[],
): Promise<TestRow[]> {
  const { columns, rows } = await bodyOf(
    http.GET("/api/v1/tables/{table}/sample", { params: { path: { table }, query: { rows: READ } } }),
  );
  const named = namedIn(
    definition,
    columns.map(({ name }) => name),
  );
  const kept = columns
    .map((column, place) => ({ ...column, place }))
    .filter(({ name, sensitive }) => !sensitive && named.includes(name));
  const all = rows.map((cells): TestRow =>
    Object.fromEntries(kept.map(({ name, type, place }) => [name, typed(cells[place], type)])),
  );

  const values = new Set(
    tested.flatMap((row) =>
      Object.values(row)
        .filter((value) => value !== null)
        .map(showScalar),
    ),
  );
  const matches = kept.map(({ name }) => all.filter((row) => values.has(showScalar(row[name]))));
  const variety = (found: TestRow[], place: number) =>
    new Set(found.map((row) => showScalar(row[kept[place]?.name ?? ""]))).size;
  const best = matches
    .map((found, place) => ({ found, variety: variety(found, place) }))
    .sort((a, b) => b.variety - a.variety)[0];
  return best?.found.length ? best.found : [all[0] ?? {}];
}

function typed(cell: string | null | undefined, type: string) {
  if (cell == null) return null;
  return /^(integer|float|decimal|boolean)/.test(type) ? parseScalar(cell) : cell;
}
