import { createStore, type StoreApi } from "zustand";
import { parseJson } from "../../shared/json.ts";

const PREFIX = "longline.";

const stores = new Map<string, { store: StoreApi<object>; initial: object }>();

/** The stores of typed text that the browser had no room for. A reload would lose what they hold. */
export const notKept: StoreApi<readonly object[]> = createStore<readonly object[]>(() => []);

window.addEventListener("beforeunload", (event) => {
  if (notKept.getState().length > 0) event.preventDefault();
});

/**
 * State that this browser keeps across reloads and tabs. The same name always gives the same store.
 * `typed` marks a person's own words, which must not be lost without a warning.
 */
export function remembered<State extends object>(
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
    const others = notKept.getState().filter((other) => other !== store);
    if (typed) notKept.setState(kept ? others : [...others, store], true);
  });
  // Another tab has changed it. Were this one to keep its own copy, the next save would undo that.
  window.addEventListener("storage", (event) => {
    if (event.key !== key) return;
    fromElsewhere = true;
    store.setState(read(), true);
    fromElsewhere = false;
  });
  stores.set(key, { store, initial });
  return store;
}

/** Answers whether there was room. */
function save(key: string, text: string, initialText: string): boolean {
  try {
    if (text === initialText) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    return true;
  } catch (error) {
    // A value too large to keep must not leave an older one to come back.
    localStorage.removeItem(key);
    console.warn(`${key} will not survive a reload.`, error);
    return false;
  }
}

/** Erases everything remembered under names that start this way, from storage and from memory. */
export function forget(start: string): void {
  const keys = new Set([...Object.keys(localStorage), ...stores.keys()]);
  for (const key of [...keys].filter((each) => each.startsWith(PREFIX + start))) {
    const known = stores.get(key);
    known?.store.setState(known.initial, true);
    localStorage.removeItem(key);
  }
}
