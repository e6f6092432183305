import type { Command } from "commander";

export function addSettings(_program: Command): void {
  // None.
}
