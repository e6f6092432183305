import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { PRIVATE_DIR, SetupError } from "./files.ts";
import { lock } from "./lock.ts";

const RETRY_MS = 25;

/** Waits for the right to change `file`. Resolves with its release, or null if none came in time. */
export async function awaitLock(file: string, withinMs: number): Promise<(() => void) | null> {
  mkdirSync(dirname(file), PRIVATE_DIR);
  // Retries are counted instead of timed, because the clock jumps when a laptop wakes.
  for (let waited = 0; waited < withinMs; waited += RETRY_MS) {
    try {
      return lock(`${file}.lock`, "It is being changed");
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
    }
    await sleep(RETRY_MS);
  }
  return null;
}
