import type { Command } from "commander";

export function addWorkspace(_program: Command): void {
  // None.
}
