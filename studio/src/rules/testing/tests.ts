import { api, type Schemas } from "../../api/client";
import { unique } from "../../lib/collections";
import { useDebounced } from "../../lib/useDebounced";

export type RuleTest = Schemas["RuleTest"];
export type TestRow = NonNullable<RuleTest["valid"]>[number];

/** A test's lists, in the order in which the engine gives their verdicts. */
export const LISTS = ["valid", "invalid", "unknown"] as const;
export type List = (typeof LISTS)[number];

export const EXPECTATIONS: Record<List, string> = {
  valid: "Should pass",
  invalid: "Should fail",
  unknown: "Should be unknown",
};

export interface Case {
  list: List;
  values: TestRow;
}

export function casesOf(test: RuleTest): Case[] {
  return LISTS.flatMap((list) => (test[list] ?? []).map((values) => ({ list, values })));
}

export function withCases(test: RuleTest, cases: readonly Case[]): RuleTest {
  const rows = (wanted: List) => cases.filter(({ list }) => list === wanted).map(({ values }) => values);
  return { ...test, valid: rows("valid"), invalid: rows("invalid"), unknown: rows("unknown") };
}

export function columnsOf(rows: readonly TestRow[], first: readonly string[] = []): string[] {
  return unique([...first, ...rows.flatMap((row) => Object.keys(row))]);
}

/** The columns of a reference that the rule seems to read: those that its text names, and else all of them. */
export function namedIn(definition: Schemas["RuleDefinition"], columns: readonly string[]): string[] {
  const { sql, violations, joins, condition, with: given } = definition;
  const text = JSON.stringify([sql, violations, joins, condition, given]).replaceAll("\\n", " ").toLowerCase();
  const words = new Set(text.split(/[^\p{L}\p{N}_]+/u));
  const named = columns.filter((name) =>
    /^\w+$/.test(name) ? words.has(name.toLowerCase()) : text.includes(name.toLowerCase()),
  );
  return named.length > 0 ? named : [...columns];
}

/** Runs the tests whenever they have stopped changing. A result is never that of an earlier state. */
export function useTestResults(definition: Schemas["RuleDefinition"], enabled: boolean) {
  const settled = useDebounced(definition, 500);
  const query = api.useQuery(
    "post",
    "/api/v1/authoring/test",
    { body: { definition: settled } },
    { enabled: enabled && !!settled.tests?.length },
  );
  const isCurrent = JSON.stringify(settled) === JSON.stringify(definition);
  return isCurrent ? { results: query.data?.tests, error: query.error } : {};
}
