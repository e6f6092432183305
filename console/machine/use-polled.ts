import { useCallback, useEffect, useState } from "react";
import { type Loaded, useLoaded } from "../ui/use-loaded.ts";

/**
 * Something from the machine, a function that reads it again, and one that takes it from a write's
 * answer. It is also read again when the person returns to the page, and `delayOf` each answer
 * later, unless that is null.
 */
export function usePolled<Value>(
  load: () => Promise<Value>,
  delayOf: (value: Value) => number | null = () => null,
): [Loaded<Value>, () => void, (value: Value) => void] {
  const [latest, setLatest] = useState(() => load);
  const reload = useCallback(() => setLatest(() => () => load()), [load]);
  const loaded = useLoaded(latest);
  const { value } = loaded;
  const delay = value === null ? null : delayOf(value);
  useEffect(() => {
    if (value === null || delay === null) return undefined;
    const timer = setTimeout(reload, delay);
    return () => clearTimeout(timer);
  }, [value, delay, reload]);
  useEffect(() => {
    window.addEventListener("focus", reload);
    return () => window.removeEventListener("focus", reload);
  }, [reload]);
  return [loaded, reload, (known) => setLatest(() => async () => known)];
}
