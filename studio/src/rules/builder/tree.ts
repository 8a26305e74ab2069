import type { Schemas } from "../../api/client";
import { slotsIn } from "../../editor/sql";
import { unique } from "../../lib/collections";

export type Condition = Schemas["Condition"];
export type Test = Schemas["Test"];
export type Operand = Schemas["Operand"];
export type Join = Schemas["Join"];
export type Comparison = Schemas["Comparison"];

export const NEW_COMPARISON: Test = { op: "=" };

/** A node without its NOTs, and whether an odd number of them stood over it. */
export function unwrap(test: Test): { negated: boolean; inner: Test } {
  if (!test.not) return { negated: false, inner: test };
  const { negated, inner } = unwrap(test.not);
  return { negated: !negated, inner };
}

export function wrap(inner: Test, negated: boolean): Test {
  return negated ? { not: inner } : inner;
}

export function childrenOf(test: Test): Test[] | undefined {
  return test.all ?? test.any ?? undefined;
}

/** A lone comparison gets a group around it, so that more can be added. */
export function asGroup(test: Test): Test {
  return childrenOf(unwrap(test).inner) ? test : { all: [test] };
}

function comparisonsIn(test: Test): Test[] {
  const { inner } = unwrap(test);
  return childrenOf(inner)?.flatMap(comparisonsIn) ?? [inner];
}

function allComparisons(condition: Condition): Test[] {
  return [condition, ...(condition.filter ? [condition.filter] : [])].flatMap(comparisonsIn);
}

export function slotsOf(condition: Condition): string[] {
  const compared = allComparisons(condition).flatMap((test) => [test, test.other]);
  const keys = (condition.joins ?? []).flatMap(({ on }) => Object.keys(on));
  const slots = [...compared, ...(condition.group_by ?? [])].flatMap((operand) => operand?.slot ?? []);
  return unique([...slots, ...slotsIn(keys.join())]);
}

/** What is still to be filled in, if anything. The engine's own messages would speak of the file's keys. */
export function missingFrom(condition: Condition): string | undefined {
  const isChosen = (it: Operand) => it.column ?? it.slot ?? it.aggregate === "count";
  for (const test of allComparisons(condition)) {
    if (!isChosen(test) || (test.other && !isChosen(test.other))) return "Choose a column in each condition.";
    const values = Array.isArray(test.value) ? test.value : [test.value];
    const lacksValue = values.some((value) => value == null) && !test.other;
    if (shapeOf(test.op) !== "none" && lacksValue) return "Give each condition a value to compare with.";
  }
  return missingFromJoins(condition.joins ?? []);
}

export function missingFromJoins(joins: readonly Join[]): string | undefined {
  if (joins.some(({ table }) => !table)) return "Choose the table of each join.";
  if (joins.some(({ on }) => Object.entries(on).flat().includes(""))) return "Choose the keys of each join.";
  return undefined;
}

/** What stands on the right of a comparison. */
export function shapeOf(op: Test["op"]): "none" | "one" | "list" | "bounds" {
  if (op === "is_null" || op === "is_not_null") return "none";
  if (op === "in" || op === "not_in") return "list";
  return op === "between" || op === "not_between" ? "bounds" : "one";
}

export function aliasOf(join: Join): string {
  return join.as ?? join.table.split(".").at(-1) ?? "";
}

/** An operand as SQL would name it. */
export function spell({ slot, column, from }: Operand): string {
  const name = slot ? `{{${slot}}}` : column;
  return name ? [from, name].filter(Boolean).join(".") : "";
}

/** The tree with the columns of a renamed join following it. */
export function renameJoin(test: Test, before: string, after: string): Test {
  const follow = (child: Test) => renameJoin(child, before, after);
  return {
    ...test,
    from: test.from === before ? after : test.from,
    other: test.other?.from === before ? { ...test.other, from: after } : test.other,
    all: test.all?.map(follow),
    any: test.any?.map(follow),
    not: test.not && follow(test.not),
  };
}
