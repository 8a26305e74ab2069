import { type Paging, useQueryState } from "./address";
import { count } from "./format";

/** One page of a list that the server gives whole. */
export function pageOf<T>(items: readonly T[], paging: Paging) {
  return { rows: items.slice(paging.offset, paging.offset + paging.limit), total: items.length, paging };
}

export function mentions(search: string, ...texts: (string | null | undefined)[]): boolean {
  const wanted = search.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(wanted));
}

/** A choice kept in the address. Anything else there counts as no choice. */
export function useQueryChoice<T extends string>(name: string, choices: readonly T[]) {
  const [text, setText] = useQueryState(name);
  return [choices.find((choice) => choice === text), setText] as const;
}

/** The start of a list that can be as long as a table is wide. */
export function firstFew(items: readonly string[], most = 3, separator = ", "): string {
  const shown = items.slice(0, most).join(separator);
  return items.length > most ? `${shown} and ${count(items.length - most)} more` : shown;
}
