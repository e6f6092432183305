import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LonglineError } from "../../shared/errors.ts";
import { MCP_OAUTH_STEP_MS } from "../../shared/limits-mcp.ts";
import { PRIVATE_DIR, readStored, SetupError, writeStored } from "../system/files.ts";
import { lock } from "../system/lock.ts";

const VERSION = 1;
const RETRY_MS = 25;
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

  async #lock(): Promise<() => void> {
    mkdirSync(dirname(this.path), PRIVATE_DIR);
    for (let waited = 0; waited < PATIENCE_MS; waited += RETRY_MS) {
      try {
        return lock(`${this.path}.lock`, "It is being changed");
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
      }
      await sleep(RETRY_MS);
    }
    throw new LonglineError("Busy", `Another process is changing ${this.path}. Try again.`);
  }
}
