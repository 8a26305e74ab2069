export function replaced<T>(items: readonly T[], index: number, item: T): T[] {
  return items.with(index, item);
}

export function removed<T>(items: readonly T[], index: number): T[] {
  return items.toSpliced(index, 1);
}

/** The record with this entry set, or left out if the value is `undefined`. */
export function withEntry<T>(record: Record<string, T> | undefined, key: string, value: T | undefined) {
  const entries = Object.entries({ ...record, [key]: value });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Record<string, T>;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}
