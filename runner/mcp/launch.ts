import { resolve } from "node:path";
import which from "which";
import type { StdioEntry } from "../../shared/schema/mcp.ts";
import type { Variables } from "../config/environment.ts";
import { expandHome } from "../system/files.ts";

/** How a stdio server is started from `directory`. ACP asks for an absolute path, and has no `cwd`. */
export function launchOf(
  entry: StdioEntry,
  directory: string,
  base: Variables,
): { command: string; args: string[] } {
  const cwd = resolve(directory, expandHome(entry.cwd ?? "."));
  const path = entry.env.PATH ?? base.PATH ?? "";
  const isPath = entry.command.includes("/");
  const wanted = isPath ? resolve(cwd, expandHome(entry.command)) : entry.command;
  const command = which.sync(wanted, { path, nothrow: true });
  if (command === null) {
    throw new Error(
      isPath ? `There is no program at ${wanted}.` : `${wanted} is not on the PATH (${path}).`,
    );
  }
  if (entry.cwd === null) return { command, args: entry.args };
  return { command: "/bin/sh", args: ["-c", 'cd "$0" && exec "$@"', cwd, command, ...entry.args] };
}
