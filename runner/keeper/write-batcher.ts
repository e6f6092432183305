import { type Clock, Timer } from "../../shared/clock.ts";
import type { SpoolEntry } from "../../shared/link/keeper-link.ts";

/** Output that the session has not taken by then is synced, so a loss of power costs no more of it. */
const SYNC_AFTER_MS = 1000;

export interface WriteBatcherOptions {
  clock: Clock;
  report(entries: SpoolEntry[]): void;
  sync(): void;
}

/** One read of an agent's output may hold hundreds of updates. This makes them one write to the spool. */
export class WriteBatcher {
  readonly #options: WriteBatcherOptions;
  readonly #syncTimer: Timer;
  readonly #entries: SpoolEntry[] = [];

  constructor(options: WriteBatcherOptions) {
    this.#options = options;
    this.#syncTimer = new Timer(options.clock);
  }

  add(entry: SpoolEntry): void {
    if (this.#entries.push(entry) === 1) queueMicrotask(() => this.#flush());
  }

  #flush(): void {
    this.#options.report(this.#entries.splice(0));
    if (!this.#syncTimer.pending) this.#syncTimer.set(SYNC_AFTER_MS, this.#options.sync);
  }
}
