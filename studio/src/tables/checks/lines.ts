import type { Schemas } from "../../api/client";

export type Applied = Schemas["AppliedCheck"];
export type Entry = Schemas["CheckDefinition"];

/** A check under a column or a rule. A column without any has one line, with no check. */
export interface Line {
  group: string;
  /** Of a column's group. */
  column?: { name: string; type: string };
  check?: Applied;
}

const WHOLE_TABLE = "Whole table";

function grouped(checks: readonly Applied[], keysOf: (check: Applied) => string[]): Map<string, Applied[]> {
  const groups = new Map<string, Applied[]>();
  for (const check of checks) {
    for (const key of keysOf(check)) {
      const group = groups.get(key) ?? [];
      groups.set(key, group);
      group.push(check);
    }
  }
  return groups;
}

export function byRule(checks: readonly Applied[]): Line[] {
  const groups = grouped(checks, ({ rule }) => [rule]);
  return [...groups].flatMap(([group, members]) => members.map((check) => ({ group, check })));
}

/** In the source's order, after the checks of no column. A check of a column that the source lacks is still listed. */
export function byColumn(checks: readonly Applied[], columns: readonly { name: string; type: string }[]): Line[] {
  const loose = (name: string) => name.trim().toLowerCase();
  const exact = new Set(columns.map(({ name }) => name));
  const spelling = new Map(columns.map(({ name }) => [loose(name), name]));
  const find = (name: string) => (exact.has(name) ? name : (spelling.get(loose(name)) ?? name));
  const groups = grouped(checks, (check) => (check.columns.length ? [...new Set(check.columns.map(find))] : [""]));
  const others = [...groups].filter(([name]) => !exact.has(name));
  return [
    ...others.flatMap(([name, members]) => members.map((check) => ({ group: name || WHOLE_TABLE, check }))),
    ...columns.flatMap((column) =>
      (groups.get(column.name) ?? [undefined]).map((check) => ({ group: column.name, column, check })),
    ),
  ];
}

/** `name@2` as its name and its pinned version, which is "" for the latest. */
export function splitRule(rule: string): { name: string; pinned: string } {
  const [name = "", pinned = ""] = rule.split("@");
  return { name, pinned };
}
