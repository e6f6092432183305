import { setImmediate as nextTick } from "node:timers/promises";

/** A few milliseconds' work. */
const SLICE = 2000;

/** A long list a slice at a time, so that the runner goes on answering while it works through it. */
export async function* inSlices<Item>(items: readonly Item[]): AsyncGenerator<Item[]> {
  for (let at = 0; at < items.length; at += SLICE) {
    yield items.slice(at, at + SLICE);
    await nextTick();
  }
}
