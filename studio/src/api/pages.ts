import { bodyOf } from "./client";

const LARGEST_PAGE = 500;

type PageCall<T> = (query: { limit: number; offset: number }) => Promise<{ data?: { items: T[]; total: number } }>;

/** Every item of a paged list, for a picker that searches them all. */
export async function allPages<T>(call: PageCall<T>): Promise<T[]> {
  const items: T[] = [];
  for (;;) {
    const page = await bodyOf(call({ limit: LARGEST_PAGE, offset: items.length }));
    items.push(...page.items);
    if (page.items.length === 0 || items.length >= page.total) return items;
  }
}
