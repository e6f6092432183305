import { rmSync } from "node:fs";
import { LonglineError } from "../../shared/errors.ts";
import { MCP_OAUTH_STEP_MS } from "../../shared/limits.ts";
import { readStored, writeStored } from "../system/files.ts";
import { awaitLock } from "../system/lock.ts";

const VERSION = 1;
/** Longer than any holder may keep the lock. */
const LOCK_WAIT_MS = MCP_OAUTH_STEP_MS + 5000;

/** A private file that the runner, its keepers and the CLI may all change. */
export class StoredFile<Shape extends object> {
  readonly path: string;
  readonly #empty: Shape;

  constructor(path: string, empty: Shape) {
    this.path = path;
    this.#empty = empty;
  }

  read(): Shape {
    return { ...this.#empty, ...readStored<Shape>(this.path, VERSION) };
  }

  /** Nobody else changes the file between the reading and the writing. Returns what it then holds. */
  change(how: (now: Shape) => Shape | Promise<Shape>): Promise<Shape> {
    return this.#whileLocked(async () => {
      const before = this.read();
      const after = await how(before);
      if (after !== before) writeStored(this.path, VERSION, after);
      return after;
    });
  }

  /** Under the lock, so that a change that is under way cannot put it back. */
  remove(): Promise<void> {
    return this.#whileLocked(async () => rmSync(this.path, { force: true }));
  }

  async #whileLocked<Value>(work: () => Promise<Value>): Promise<Value> {
    const release = await awaitLock(this.path, LOCK_WAIT_MS);
    if (release) return work().finally(release);
    throw new LonglineError("Busy", `Another process is changing ${this.path}. Try again.`);
  }
}
