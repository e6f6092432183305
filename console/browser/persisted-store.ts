import { createStore, type StoreApi } from "zustand";
import { parseJson } from "../../shared/json.ts";

const PREFIX = "longline.";

const stores = new Map<string, { store: StoreApi<object>; initial: object }>();

/** The stores of typed text that the browser had no room for. A reload would lose what they hold. */
export const unsavedStores: StoreApi<readonly object[]> = createStore<readonly object[]>(() => []);

window.addEventListener("beforeunload", (event) => {
  if (unsavedStores.getState().length > 0) event.preventDefault();
});

/**
 * State that this browser keeps across reloads and tabs. The same name always gives the same store.
 * `typed` marks a person's own words, which must not be lost without a warning.
 */
export function persistedStore<State extends object>(
  name: string,
  initial: State,
  { typed = false } = {},
): StoreApi<State> {
  const key = PREFIX + name;
  const known = stores.get(key);
  if (known) return known.store as StoreApi<State>;
  const read = (): State => ({
    ...initial,
    ...(parseJson(localStorage.getItem(key) ?? "{}") as object),
  });
  const store = createStore<State>(read);
  let fromElsewhere = false;
  store.subscribe((state) => {
    const kept = fromElsewhere || save(key, JSON.stringify(state), JSON.stringify(initial));
    const others = unsavedStores.getState().filter((other) => other !== store);
    if (typed) unsavedStores.setState(kept ? others : [...others, store], true);
  });
  // Takes in another tab's change, which this tab's next save would otherwise undo.
  window.addEventListener("storage", (event) => {
    if (event.key !== key) return;
    fromElsewhere = true;
    store.setState(read(), true);
    fromElsewhere = false;
  });
  stores.set(key, { store, initial });
  return store;
}

/** Returns false if the browser's storage is full. */
function save(key: string, text: string, initialText: string): boolean {
  try {
    if (text === initialText) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    return true;
  } catch (error) {
    // Otherwise a reload would bring back the older value that did fit.
    localStorage.removeItem(key);
    console.warn(`${key} will not survive a reload.`, error);
    return false;
  }
}

/** Erases every store whose name starts this way, from storage and from memory. */
export function erasePersisted(start: string): void {
  const keys = new Set([...Object.keys(localStorage), ...stores.keys()]);
  for (const key of [...keys].filter((each) => each.startsWith(PREFIX + start))) {
    const known = stores.get(key);
    known?.store.setState(known.initial, true);
    localStorage.removeItem(key);
  }
}
