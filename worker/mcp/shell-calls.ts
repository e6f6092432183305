import type { InputOf } from "../../shared/api/index.ts";
import type { SessionTarget } from "../../shared/api/route.ts";
import { DEFAULT_WAIT_SECONDS } from "../../shared/limits.ts";
import type { ReadCommand, RunCommand } from "../../shared/schema/shell.ts";

/** The calls on a shell that its routes and the agent's tools both make. */

export function runCall(
  { command, background, wait_for_seconds }: RunCommand,
  execution_id: string,
): { method: "shell_run"; input: Omit<InputOf<"shell_run">, keyof SessionTarget> } {
  const seconds = wait_for_seconds ?? (background ? 0 : DEFAULT_WAIT_SECONDS);
  return {
    method: "shell_run",
    input: { command, background: background ?? false, execution_id, wait_ms: seconds * 1000 },
  };
}

export function readCall(
  { cursor, wait_for_seconds }: ReadCommand,
  execution_id: string,
): { method: "shell_read"; input: Omit<InputOf<"shell_read">, keyof SessionTarget> } {
  return {
    method: "shell_read",
    input: { execution_id, cursor: cursor ?? null, wait_ms: (wait_for_seconds ?? 0) * 1000 },
  };
}
