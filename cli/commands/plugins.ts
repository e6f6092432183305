import type { Command } from "commander";

export function addPlugins(_program: Command): void {
  // None.
}
