import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useOutletContext } from "react-router";

import { api, http, type Schemas } from "../api/client";
import { allPages } from "../api/pages";
import { useDebounced } from "../lib/useDebounced";

export type Definition = Schemas["TableDefinition"];

/** What a table's tabs share: one working copy of its definition, which is saved as a whole. */
export interface Workspace {
  table: string;
  details: Schemas["TableDetails"];
  definition: Definition;
  /** Rises when changes are saved or undone, for controls that keep their own rows. */
  generation: number;
  /** Absent for those who can only read. */
  define?: (part: Partial<Definition>) => void;
}

export function useWorkspace(): Workspace {
  return useOutletContext<Workspace>();
}

/** The checks that the working copy makes; for a viewer, those in force. While stale, they are an earlier copy's. */
export function useChecks({ table, definition, define }: Workspace, delay = 0) {
  const path = { table };
  const settled = useDebounced(definition, delay);
  const preview = api.useQuery(
    "post",
    "/api/v1/tables/{table}/preview",
    { params: { path }, body: { definition: settled } },
    { enabled: !!define, placeholderData: keepPreviousData, gcTime: 0 },
  );
  const inForce = useQuery({
    queryKey: ["get", "all-checks", table],
    enabled: !define,
    async queryFn(): Promise<Schemas["TablePreview"]> {
      const checks = await allPages((query) => http.GET("/api/v1/tables/{table}/checks", { params: { path, query } }));
      return { valid: true, diagnostics: [], service_lacks: [], checks };
    },
  });
  const isStale = preview.isPlaceholderData || JSON.stringify(settled) !== JSON.stringify(definition);
  return { query: define ? preview : inForce, isStale };
}

/** The definition's settings for a column, whose name may differ from the source's in letter case and outer spaces. */
export function columnKey({ columns = {} }: Definition, name: string): string {
  const loose = (text: string) => text.trim().toLowerCase();
  return Object.hasOwn(columns, name) ? name : (Object.keys(columns).find((key) => loose(key) === loose(name)) ?? name);
}

export function withColumn(definition: Definition, name: string, part: Schemas["ColumnSettings"]): Definition {
  const key = columnKey(definition, name);
  const { [key]: before, ...others } = definition.columns ?? {};
  const settings = { ...before, ...part };
  const isSet = Object.values(settings).some((value) => (Array.isArray(value) ? value.length > 0 : value));
  return { ...definition, columns: isSet ? { ...definition.columns, [key]: settings } : others };
}
