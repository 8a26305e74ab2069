import { keepPreviousData } from "@tanstack/react-query";

import { useBuiltins } from "../../api/catalog";
import { api, type Schemas } from "../../api/client";
import { builtinArguments, missingArgument } from "../../arguments/describe";
import { useDebounced } from "../../lib/useDebounced";
import { missingFrom, missingFromJoins, NEW_COMPARISON } from "../builder/tree";

export type Definition = Schemas["RuleDefinition"];
export type BodyKind = Schemas["RuleBodyKind"];

/** A rule being written, and the table that it is tried on. */
export interface Draft {
  name: string;
  definition: Definition;
  table: string;
  /** The columns of that table that stand in for the slots. */
  mapping: Record<string, string>;
}

export interface StepProps {
  draft: Draft;
  change: (part: Partial<Draft>) => void;
  define: (part: Partial<Definition>) => void;
  verdict: Verdict;
}

export const EMPTY_BODIES: Record<BodyKind, Definition> = {
  builtin: { builtin: "" },
  builder: { condition: { all: [NEW_COMPARISON] } },
  sql: { sql: "" },
};

export function kindOf({ builtin, condition }: Definition): BodyKind {
  if (builtin != null) return "builtin";
  return condition ? "builder" : "sql";
}

/** The keys that say how a rule judges. Those that it lacks are undefined, so that spreading this replaces a body. */
export function bodyOfRule(definition: Definition): Definition {
  const { builtin, with: given, dialect, level, merge_on, joins, sql, violations, condition } = definition;
  return { builtin, with: given, dialect, level, merge_on, joins, sql, violations, condition };
}

function missingPart(definition: Definition): string | undefined {
  if (definition.builtin != null) return definition.builtin ? undefined : "Choose a check.";
  if (definition.condition) return missingFrom(definition.condition);
  if (!(definition.sql ?? definition.violations)?.trim()) return "Write the rule's SQL.";
  return missingFromJoins(definition.joins ?? []);
}

/** What the engine makes of the draft as it stands. */
export interface Verdict {
  /** What is still to be filled in, before the engine is asked. */
  missing?: string;
  /** While `isStale`, of an earlier state of the draft. */
  analysis?: Schemas["Analysis"];
  isStale: boolean;
  error?: unknown;
}

export function useVerdict({ definition, table, mapping }: Draft): Verdict {
  const asked = {
    definition: { ...bodyOfRule(definition), params: definition.params },
    table: table || undefined,
    with: mapping,
  };
  const body = useDebounced(asked);
  const enabled = !missingPart(body.definition);
  const query = api.useQuery(
    "post",
    "/api/v1/authoring/analyze",
    { body },
    { enabled, placeholderData: keepPreviousData },
  );
  const builtin = useBuiltins().data?.find(({ doc }) => doc.name === definition.builtin);
  const isRefused = builtin && query.data?.valid === false;
  const missing =
    missingPart(definition) ??
    (isRefused ? missingArgument(builtinArguments(builtin.schema), definition.with) : undefined);
  if (missing) return { missing, isStale: false };
  const isStale = query.isPlaceholderData || query.isPending || JSON.stringify(body) !== JSON.stringify(asked);
  return { analysis: query.data, isStale, error: query.error };
}

export function isSound({ analysis, isStale }: Verdict): boolean {
  return !isStale && analysis?.valid === true;
}

/** A slot that isn't mapped is the column of its own name, if there is one. */
export function columnFor(slot: string, mapping: Draft["mapping"], columns: readonly { name: string }[]) {
  return mapping[slot] ?? columns.find(({ name }) => name.toLowerCase() === slot.toLowerCase())?.name;
}
