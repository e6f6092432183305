import { useEffect } from "react";
import { type Loaded, useReloadable } from "../ui/use-loaded.ts";

/**
 * Something from the machine, as `useReloadable` gives it. It is also read again when the person
 * returns to the page, and `delayOf` each answer later, unless that is null.
 */
export function usePolled<Value>(
  load: () => Promise<Value>,
  delayOf: (value: Value) => number | null = () => null,
): [Loaded<Value>, () => void, (value: Value) => void] {
  const [loaded, reload, show] = useReloadable(load);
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
  return [loaded, reload, show];
}
