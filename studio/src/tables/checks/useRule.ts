import { useQuery } from "@tanstack/react-query";

import { useBuiltins } from "../../api/catalog";
import { api, http, type Schemas } from "../../api/client";
import { allPages } from "../../api/pages";
import { type Argument, builtinArguments, slotArguments } from "../../arguments";
import { splitRule } from "./lines";

export function useApprovedRules() {
  return useQuery({
    queryKey: ["get", "approved-rules"],
    queryFn: () =>
      allPages((page) => http.GET("/api/v1/rules", { params: { query: { ...page, status: "approved" } } })),
  });
}

export interface RuleForm {
  summary?: string | null;
  isRegistered: boolean;
  fields: Argument[];
  /** The argument that `each` would bind. */
  eachField?: Argument;
  settings: Schemas["CheckDefaults"];
}

/** What a check must give a rule, named as `name` or `name@2`. The registry's rules win over built-ins. */
export function useRuleForm(rule: string): { data: RuleForm | undefined; error: unknown; refetch: () => unknown } {
  const { name, pinned } = splitRule(rule);
  const [builtins, approved] = [useBuiltins(), useApprovedRules()];
  const version = Number(pinned) || approved.data?.find((it) => it.name === name)?.approved_version;
  const path = { rule: name, version: version ?? 0 };
  const registered = api.useQuery(
    "get",
    "/api/v1/rules/{rule}/versions/{version}",
    { params: { path } },
    { enabled: !!version },
  );

  if (version) {
    if (!registered.data) return { ...registered, data: undefined };
    const { definition, column_slots } = registered.data;
    const fields = slotArguments(column_slots, definition.params);
    const eachField = column_slots.length === 1 ? fields[0] : undefined;
    return {
      ...registered,
      data: { summary: definition.description, isRegistered: true, fields, eachField, settings: definition },
    };
  }
  if (!approved.data) return { ...approved, data: undefined };
  if (!builtins.data) return { ...builtins, data: undefined };
  const builtin = builtins.data.find(({ doc }) => doc.name === name);
  const fields = builtin ? builtinArguments(builtin.schema) : [];
  const eachField = fields.slice(0, 1).find(({ kind }) => kind === "column" || kind === "columns");
  return { ...builtins, data: { summary: builtin?.doc.summary, isRegistered: false, fields, eachField, settings: {} } };
}
