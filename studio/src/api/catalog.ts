import { queryOptions, useQueries, useQuery } from "@tanstack/react-query";

import { queryClient } from "./cache";
import { bodyOf, http } from "./client";
import { allPages } from "./pages";

const NONE: never[] = [];

/** The tables that the person may read. */
export function useTableNames(): string[] {
  const { data } = useQuery({
    queryKey: ["get", "table-names"],
    queryFn: async () => {
      const tables = await allPages((query) => http.GET("/api/v1/tables", { params: { query } }));
      return tables.map(({ name }) => name);
    },
  });
  return data ?? NONE;
}

/** Finding columns reads the source, so they aren't fetched again after every change. */
function columnsQuery(table: string) {
  return queryOptions({
    queryKey: ["columns", table],
    queryFn: async () => {
      const found = await bodyOf(http.GET("/api/v1/tables/{table}/columns", { params: { path: { table } } }));
      return found.columns;
    },
    enabled: table !== "",
    staleTime: 60_000,
  });
}

export function useColumnsQuery(table: string) {
  return useQuery(columnsQuery(table));
}

/** Has the server read the source again. */
export async function refreshColumns(table: string) {
  const params = { path: { table }, query: { refresh: true } };
  try {
    await http.GET("/api/v1/tables/{table}/columns", { params });
  } finally {
    await queryClient.resetQueries({ queryKey: ["columns", table] });
  }
}

/** A table's columns; none while they load, or if it can't be read. */
export function useColumns(table: string | undefined) {
  return useQuery(columnsQuery(table ?? "")).data ?? NONE;
}

export function useColumnsOfEach(tables: readonly string[]) {
  return useQueries({ queries: tables.map(columnsQuery) }).map(({ data }) => data ?? NONE);
}

export function fetchColumns(table: string) {
  return queryClient.fetchQuery(columnsQuery(table));
}

export function useBuiltins() {
  return useQuery({
    queryKey: ["builtins"],
    queryFn: () => allPages((query) => http.GET("/api/v1/builtins", { params: { query } })),
    staleTime: Infinity,
  });
}

export function useTagNames(): string[] {
  const { data } = useQuery({
    queryKey: ["get", "tag-names"],
    queryFn: async () => {
      const tags = await allPages((query) => http.GET("/api/v1/tags", { params: { query } }));
      return tags.map(({ name }) => name);
    },
  });
  return data ?? NONE;
}

/** Each table's name, after the patterns that cover several. */
export function useTablePatterns(): string[] {
  const names = useTableNames();
  const prefixes = names.flatMap((name) => [...name.matchAll(/\./g)].map(({ index }) => `${name.slice(0, index)}.*`));
  return ["*", ...new Set(prefixes), ...names];
}
