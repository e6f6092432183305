import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { isWithin } from "../../runner/roots.ts";
import {
  type ChosenMachine,
  chooseMachine,
  type MachineFlags,
  printDiagnostics,
  withMachineFlag,
} from "../machine-flag.ts";
import { printJson, printSkills } from "../plugin-text.ts";

interface SkillsFlags extends MachineFlags {
  dir?: string;
  json?: boolean;
}

export function addSkills(program: Command): void {
  withMachineFlag(program.command("skills"))
    .description("list the skills that every agent has in a directory")
    .option("--dir <dir>", "the project (default: this one, or the machine's first root)")
    .option("--json", "print one skill a line")
    .action(skills);
}

async function skills(flags: SkillsFlags): Promise<void> {
  const machine = await chooseMachine(flags);
  const list = await machine.client.plugins.skills(machine.runner.id, project(machine, flags.dir));
  if (flags.json) printJson(list.items);
  else printSkills(list);
  printDiagnostics(list.diagnostics);
}

function project({ runner, isLocal }: ChosenMachine, dir: string | undefined): string | undefined {
  if (!isLocal || dir?.startsWith("~")) return dir;
  const here = realpathSync(process.cwd());
  if (dir !== undefined) return resolve(here, dir);
  return runner.roots.some((root) => isWithin(root, here)) ? here : undefined;
}
