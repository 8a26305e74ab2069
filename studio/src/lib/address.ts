import { useNavigate, useParams, useSearchParams } from "react-router";

export const PAGE_SIZE = 50;

/** A part of the path that the route guarantees. */
export function usePathPart(name: string): string {
  const value = useParams()[name];
  if (value === undefined) throw new Error(`The route has no part named ${name}.`);
  return value;
}

/** State kept in the query string, so that the view has a link. Changing it returns to the first page. */
export function useQueryState(name: string, fallback = "") {
  const [params] = useSearchParams();
  const navigate = useNavigate();
  function set(value: string, { keepPage = false } = {}) {
    // Read afresh, so that two changes in one event both hold.
    const next = new URLSearchParams(window.location.search);
    if (!keepPage) next.delete("page");
    if (value === fallback) next.delete(name);
    else next.set(name, value);
    void navigate({ search: next.toString() }, { replace: true, preventScrollReset: true, flushSync: true });
  }
  return [params.get(name) ?? fallback, set] as const;
}

export interface Paging {
  limit: number;
  offset: number;
  setOffset: (offset: number) => void;
}

export function usePaging(limit = PAGE_SIZE): Paging {
  const [text, setText] = useQueryState("page", "1");
  const page = Math.max(1, Number.parseInt(text) || 1);
  return { limit, offset: (page - 1) * limit, setOffset: (offset) => setText(String(offset / limit + 1)) };
}

/** The part of a request's query that names the page. */
export function pageQuery({ limit, offset }: Paging) {
  return { limit, offset };
}
