import { useCallback, useEffect, useState } from "react";
import { messageOf } from "../../shared/errors.ts";

export interface Loaded<Value> {
  /** The last value loaded. It stays while the next one loads. */
  value: Value | null;
  failure: string | null;
  retry(): void;
}

/** Calls `load`, and again whenever it is another function. An overtaken answer is dropped. */
export function useLoaded<Value>(load: () => Promise<Value>): Loaded<Value> {
  const [value, setValue] = useState<Value | null>(null);
  const [failed, setFailed] = useState<{ load: typeof load; message: string } | null>(null);
  const failure = failed?.load === load ? failed.message : null;
  useEffect(() => {
    if (failure !== null) return undefined;
    let wanted = true;
    load().then(
      (loaded) => wanted && setValue(loaded),
      (error) => wanted && setFailed({ load, message: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [load, failure]);
  return { value, failure, retry: () => setFailed(null) };
}

/** The same, with a function that reads it again and one that takes it from a write's answer. */
export function useReloadable<Value>(
  load: () => Promise<Value>,
): [Loaded<Value>, () => void, (value: Value) => void] {
  const [latest, setLatest] = useState(() => load);
  const reload = useCallback(() => setLatest(() => () => load()), [load]);
  return [useLoaded(latest), reload, (known) => setLatest(() => async () => known)];
}
