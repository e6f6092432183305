import type { Command } from "commander";
import { addDiff } from "./diff.ts";
import { addRm } from "./rm.ts";
import { addWorktrees } from "./worktrees.ts";

export function addWorkspace(program: Command): void {
  for (const add of [addDiff, addWorktrees, addRm]) add(program);
}
