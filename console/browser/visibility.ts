import { useSyncExternalStore } from "react";

/** A page that was hidden for less than this keeps its sockets. */
const LONG_ABSENCE_MS = 10_000;

export function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Calls `listener` when a socket may have died unnoticed: after sleep, or on a new network. */
export function onWake(listener: () => void): () => void {
  let hiddenAt = Date.now();
  const stopWatching = onVisibilityChange(() => {
    if (document.hidden) hiddenAt = Date.now();
    else if (Date.now() - hiddenAt > LONG_ABSENCE_MS) listener();
  });
  window.addEventListener("online", listener);
  return () => {
    stopWatching();
    window.removeEventListener("online", listener);
  };
}

export function usePageVisible(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => !document.hidden);
}
