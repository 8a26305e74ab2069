import type { Schemas } from "../api/client";
import { CodeEditor } from "../editor";
import { words } from "../lib/format";
import { showList } from "../lib/literal";
import { Facts, Prose } from "../ui";
import { aliasOf } from "./builder/tree";
import { DIALECT_NAMES, meaningOf } from "./words";

interface RuleBodyProps {
  definition: Schemas["RuleDefinition"];
  /** The builder's tree as SQL. */
  sql?: string | null;
  filterSql?: string | null;
}

/** A rule's implementation, to be read. */
export function RuleBody({ definition, sql, filterSql }: RuleBodyProps) {
  if (definition.builtin) {
    const given = Object.entries(definition.with ?? {}).map(([name, it]) => [words(name), <code>{showList(it)}</code>]);
    return <Facts facts={{ "Built-in check": <code>{definition.builtin}</code>, ...Object.fromEntries(given) }} />;
  }
  const { gist, rest } = meaningOf(shapeOfSql(definition, sql));
  const joins = (definition.joins ?? []).map((join) => {
    const keys = Object.entries(join.on).map(([ours, theirs]) => `${ours} = ${aliasOf(join)}.${theirs}`);
    return `${(join.type ?? "left").toUpperCase()} JOIN ${join.table} ${aliasOf(join)} ON ${keys.join(" AND ")}`;
  });
  const facts = {
    "Declared joins": joins.length > 0 && <pre>{joins.join("\n")}</pre>,
    "Only rows where": filterSql && <code>{filterSql}</code>,
    "Merged back on": !!definition.merge_on?.length && <code>{definition.merge_on.join(", ")}</code>,
    Dialect: definition.dialect && DIALECT_NAMES[definition.dialect],
  };
  return (
    <div className="stack tight">
      <CodeEditor label="The rule's SQL" value={(definition.sql ?? definition.violations ?? sql ?? "").trimEnd()} />
      <p className="hint">
        <strong>{gist}</strong> {!definition.condition && <Prose text={rest} />}
      </p>
      {Object.values(facts).some(Boolean) && <Facts facts={facts} />}
    </div>
  );
}

/** The builder spells a tree with groups or figures as a query, in which TRUE means the opposite. */
function shapeOfSql(definition: Schemas["RuleDefinition"], sql: string | null | undefined): Schemas["RuleDefinition"] {
  if (!definition.condition || !/^\s*SELECT\b/i.test(sql ?? "")) return definition;
  return { level: definition.condition.group_by?.length ? "row" : "dataset" };
}
