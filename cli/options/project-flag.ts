import { isWithin } from "../../runner/config/roots.ts";
import type { ChosenMachine } from "./machine-flag.ts";
import { absolute } from "./places.ts";

/** The project that `--dir` names on a machine, else this directory if it is within its roots. */
export function projectOn(
  { runner, isLocal }: ChosenMachine,
  dir: string | undefined,
): string | undefined {
  if (!isLocal) return dir;
  if (dir !== undefined) return absolute(dir);
  return runner.roots.some((root) => isWithin(root, process.cwd())) ? process.cwd() : undefined;
}
