import type { Schemas } from "../api/client";

export const BODY_NAMES: Record<Schemas["RuleBodyKind"], string> = {
  builtin: "Built-in check",
  builder: "Visual builder",
  sql: "SQL",
};

export const DIALECT_NAMES: Record<Schemas["Dialect"], string> = {
  standard: "Standard SQL",
  spark: "Spark SQL",
  tsql: "T-SQL",
};

/** What the rule's SQL must give, which differs by its shape. */
export function meaningOf({ violations, level }: Schemas["RuleDefinition"]): { gist: string; rest: string } {
  if (violations != null) return { gist: "Every row returned has failed.", rest: "All other rows pass." };
  if (level === "row") {
    const rest = "Return the merge columns and a boolean `condition`. Rows that aren't returned are unknown.";
    return { gist: "TRUE means the row failed.", rest };
  }
  if (level === "dataset") {
    return { gist: "TRUE means the table failed.", rest: "Return exactly one row, with a boolean `condition`." };
  }
  return { gist: "TRUE means the row is valid.", rest: "FALSE fails it, and NULL leaves it unknown." };
}
