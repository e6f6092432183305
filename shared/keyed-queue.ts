/** Runs the tasks that share a key one after another, in the order in which they were given. */
export class KeyedQueue {
  readonly #last = new Map<string, Promise<void>>();

  run<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
    const result = this.idle(key).then(task);
    // A task's failure goes to its own caller, and must not fail the task after it.
    const over = Promise.allSettled([result]).then(() => {
      if (this.#last.get(key) === over) this.#last.delete(key);
    });
    this.#last.set(key, over);
    return result;
  }

  /** Resolves once the tasks given so far for this key have ended. */
  async idle(key: string): Promise<void> {
    await this.#last.get(key);
  }
}
