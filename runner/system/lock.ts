import { readlinkSync, rmSync, symlinkSync } from "node:fs";
import { hasCode, SetupError, unlessAbsent } from "./files.ts";
import { identify, isAlive, type ProcessId } from "./processes.ts";

/**
 * A file that names the one process entitled to something. It is a symbolic link whose target is
 * that name, because a link comes into being with its content, atomically, and only if absent.
 */

/** False if somebody, alive or dead, has claimed it before. */
export function claim(path: string): boolean {
  try {
    symlinkSync(JSON.stringify(identify(process.pid)), path);
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
}

export function claimant(path: string): ProcessId | null {
  return JSON.parse(unlessAbsent(() => readlinkSync(path), "null"));
}

/** Claims `path`, taking over from a holder that has died. Returns the release. */
export function lock(path: string, holderIs: string): () => void {
  while (!claim(path)) {
    const holder = claimant(path);
    if (holder && isAlive(holder)) {
      throw new SetupError(`${holderIs} (process ${holder.pid}). Stop it, or pass another --data.`);
    }
    // Of two that find the same dead holder, only one may remove it: the other would remove the winner.
    const release = lock(`${path}.takeover`, holderIs);
    if (claimant(path)?.started === holder?.started) rmSync(path, { force: true });
    release();
  }
  return () => rmSync(path, { force: true });
}
