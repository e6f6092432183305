import { createStore, type StoreApi } from "zustand";
import { parseJson } from "../../shared/json.ts";

const PREFIX = "longline.";

const stores = new Map<string, StoreApi<unknown>>();

/** State that this browser keeps across reloads. The same name always gives the same store. */
export function remembered<State extends object>(name: string, initial: State): StoreApi<State> {
  const key = PREFIX + name;
  const known = stores.get(key);
  if (known) return known as StoreApi<State>;
  const saved = parseJson(localStorage.getItem(key) ?? "{}") as Partial<State>;
  const store = createStore<State>(() => ({ ...initial, ...saved }));
  store.subscribe((state) => save(key, JSON.stringify(state), JSON.stringify(initial)));
  stores.set(key, store);
  return store;
}

function save(key: string, text: string, initialText: string): void {
  // First, so that a value too large to keep does not leave an older one to come back.
  localStorage.removeItem(key);
  try {
    if (text !== initialText) localStorage.setItem(key, text);
  } catch (error) {
    console.warn(`${key} will not survive a reload.`, error);
  }
}

/** Erases everything remembered under names that start this way. */
export function forget(start: string): void {
  const keys = new Set([...Object.keys(localStorage), ...stores.keys()]);
  for (const key of [...keys].filter((each) => each.startsWith(PREFIX + start))) {
    localStorage.removeItem(key);
    stores.delete(key);
  }
}
