import { MAX_LIST_BYTES } from "../../shared/limits.ts";
import { byteLength } from "../../shared/text.ts";

/** A number of bytes of JSON, which several lists take from in turn. */
export class ListingBudget {
  #left: number;

  constructor(bytes: number) {
    this.#left = bytes;
  }

  /** Whether anything has been left out. */
  get spent(): boolean {
    return this.#left < 0;
  }

  /** As many of the first items as there is still room for. */
  take<Item>(items: readonly Item[]): Item[] {
    return items.filter((item) => {
      this.#left -= byteLength(JSON.stringify(item)) + 1;
      return !this.spent;
    });
  }
}

/** As many of the first items as fit one answer. A larger frame would close the runner's socket. */
export function fittingFrame<Item>(items: readonly Item[]): Item[] {
  return new ListingBudget(MAX_LIST_BYTES).take(items);
}
