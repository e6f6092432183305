import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Uuid } from "../../shared/schema/primitives.ts";
import { Worktree } from "../../shared/schema/worktree.ts";
import { readStored, unlessAbsent, writeStored } from "../system/files.ts";

/** Under the runner's `worktrees`, `ID.json` describes the checkout in `ID/`. */

const RECORD_VERSION = 1;

export function recordFile(worktrees: string, id: string): string {
  return join(worktrees, `${id}.json`);
}

export function readWorktree(worktrees: string, id: string): Worktree | null {
  if (!Uuid.safeParse(id).success) return null;
  const stored = readStored<Worktree>(recordFile(worktrees, id), RECORD_VERSION);
  return stored && Worktree.parse(stored);
}

export function writeWorktree(worktrees: string, worktree: Worktree): void {
  writeStored(recordFile(worktrees, worktree.id), RECORD_VERSION, worktree);
}

/** Newest first. */
export function allWorktrees(worktrees: string): Worktree[] {
  return unlessAbsent(() => readdirSync(worktrees), [])
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readWorktree(worktrees, name.slice(0, -".json".length)) ?? [])
    .sort((a, b) => b.created_at.localeCompare(a.created_at));
}
