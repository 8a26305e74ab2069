import { count, words } from "../../lib/format";

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export const HEALTHS = ["error", "blocked", "failing", "passing", "unchecked"] as const;
export const DISPOSITIONS = ["open", "accepted", "fixed", "discarded"] as const;

/** The options of a filter, after one that keeps everything. */
export function anyOr<T extends string>(label: string, values: readonly T[]) {
  return [{ value: "" as const, label }, ...values.map((value) => ({ value, label: words(value) }))];
}

export interface Bar {
  threshold?: number | null;
  max_failed?: number | null;
}

/** What a check must meet. A DQDL rule has no bar, as its condition is in its text. */
export function barText({ threshold, max_failed }: Bar): string | undefined {
  if (max_failed != null) return `≤ ${count(max_failed)} failed`;
  if (threshold == null) return undefined;
  return threshold === 100 ? "100%" : `≥ ${threshold}%`;
}
