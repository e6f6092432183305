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
