import { useEffect, useEffectEvent, useState } from "react";

import { useQueryState } from "./address";
import { useDebounced } from "./useDebounced";

/** A search box's text, and the same text once typing has paused, which the address keeps. */
export function useSearch(name: string) {
  const [settled, setSettled] = useQueryState(name);
  const [text, setText] = useState(settled);
  const paused = useDebounced(text, 200);
  const keep = useEffectEvent((next: string) => next !== settled && queueMicrotask(() => setSettled(next)));
  useEffect(() => void keep(paused), [paused]);
  useEffect(() => setText((typed) => (settled === "" ? "" : typed || settled)), [settled]);
  return { input: { value: text, onChange: setText }, query: settled.trim() || undefined };
}
