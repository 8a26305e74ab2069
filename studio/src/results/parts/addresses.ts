import { links } from "../../lib/links";

/** A view of one table's part of a run. The command line can record several tables in one. */
export function runView(run: string, table: string, view = "", query: Record<string, string> = {}): string {
  return `${links.run(run)}${view && `/${view}`}?${new URLSearchParams({ table, ...query }).toString()}`;
}
