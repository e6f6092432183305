import { createStore, type StoreApi } from "zustand";
import { parseJson } from "../../shared/json.ts";

const PREFIX = "longline.";

const stores = new Map<string, StoreApi<unknown>>();

/** State that this browser keeps across reloads and tabs. The same name always gives the same store. */
export function remembered<State extends object>(name: string, initial: State): StoreApi<State> {
  const key = PREFIX + name;
  const known = stores.get(key);
  if (known) return known as StoreApi<State>;
  const read = (): State => ({
    ...initial,
    ...(parseJson(localStorage.getItem(key) ?? "{}") as object),
  });
  const store = createStore<State>(read);
  let fromElsewhere = false;
  store.subscribe(
    (state) => fromElsewhere || save(key, JSON.stringify(state), JSON.stringify(initial)),
  );
  // Another tab has changed it. Were this one to keep its own copy, the next save would undo that.
  window.addEventListener("storage", (event) => {
    if (event.key !== key) return;
    fromElsewhere = true;
    store.setState(read(), true);
    fromElsewhere = false;
  });
  stores.set(key, store);
  return store;
}

function save(key: string, text: string, initialText: string): void {
  try {
    if (text === initialText) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch (error) {
    // A value too large to keep must not leave an older one to come back.
    localStorage.removeItem(key);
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
