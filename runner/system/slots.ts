/** Lets only so many go ahead at once. The others wait in order. */
export class Slots {
  readonly #waiting = new Set<() => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  /** Resolves with the slot's release, or with null if none came free in time. */
  take(withinMs: number): Promise<(() => void) | null> {
    return new Promise((resolve) => {
      const admit = (): void => {
        clearTimeout(timer);
        resolve(() => {
          this.#free += 1;
          this.#admitNext();
        });
      };
      const timer = setTimeout(() => {
        this.#waiting.delete(admit);
        resolve(null);
      }, withinMs);
      this.#waiting.add(admit);
      this.#admitNext();
    });
  }

  #admitNext(): void {
    const [admit] = this.#waiting;
    if (!admit || this.#free === 0) return;
    this.#waiting.delete(admit);
    this.#free -= 1;
    admit();
  }
}
