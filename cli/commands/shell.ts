import type { Command } from "commander";

export function addShell(_program: Command): void {
  // None.
}
