import { createHash } from "node:crypto";

/** Random choices that follow from a seed. */
export class Dice {
  #state;

  /** Dice with different names are independent, so one party's rolls do not shift another's. */
  constructor(seed, name) {
    this.#state = createHash("sha256").update(`${seed}/${name}`).digest().readUInt32LE();
  }

  /** In [0, 1). A Weyl sequence through MurmurHash3's finalizer. */
  fraction() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  /** Undefined if there is nothing to pick. */
  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** One of the keys, each as likely as its value says. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }
}
