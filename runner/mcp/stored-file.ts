import { rmSync } from "node:fs";
import { LonglineError } from "../../shared/errors.ts";
import { MCP_OAUTH_STEP_MS } from "../../shared/limits.ts";
import { awaitLock } from "../system/await-lock.ts";
import { readStored, writeStored } from "../system/files.ts";

const VERSION = 1;
/** Longer than any holder may keep the lock. */
const PATIENCE_MS = MCP_OAUTH_STEP_MS + 5000;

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
  async change(how: (now: Shape) => Shape | Promise<Shape>): Promise<Shape> {
    const release = await this.#lock();
    try {
      const before = this.read();
      const after = await how(before);
      if (after !== before) writeStored(this.path, VERSION, after);
      return after;
    } finally {
      release();
    }
  }

  /** Under the lock, so that a change that is under way cannot put it back. */
  async remove(): Promise<void> {
    const release = await this.#lock();
    try {
      rmSync(this.path, { force: true });
    } finally {
      release();
    }
  }

  async #lock(): Promise<() => void> {
    const release = await awaitLock(this.path, PATIENCE_MS);
    if (release) return release;
    throw new LonglineError("Busy", `Another process is changing ${this.path}. Try again.`);
  }
}
