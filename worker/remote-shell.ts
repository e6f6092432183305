import { LonglineError } from "../shared/errors.ts";
import { DEFAULT_WAIT_SECONDS } from "../shared/limits.ts";
import {
  type Execution,
  type ReadCommand,
  type RunCommand,
  type ShellAnswer,
  type ShellQuestion,
  type ShellRequest,
  WAIT_SLICE_MS,
} from "../shared/schema/shell.ts";
import type { OperatorCalls } from "./operator/operator-calls.ts";
import type { Remote } from "./platform/rpc.ts";

/** A session's shell, as the routes and the agent's tools reach it. */
export class RemoteShell {
  readonly #operator: Remote<OperatorCalls>;
  readonly #sessionId: string;

  constructor(operator: Remote<OperatorCalls>, sessionId: string) {
    this.#operator = operator;
    this.#sessionId = sessionId;
  }

  ask<Asked extends ShellQuestion>(
    question: Asked,
    request: ShellRequest<Asked>,
  ): Promise<ShellAnswer<Asked>> {
    const answer = this.#operator.askShell(this.#sessionId, question, request);
    return answer as Promise<ShellAnswer<Asked>>;
  }

  run({ command, background, wait_for_seconds, execution_id }: RunCommand): Promise<Execution> {
    const sent = {
      command,
      background: background ?? false,
      execution_id: execution_id ?? crypto.randomUUID(),
    };
    // Sending it again is only asking after it.
    return waitFor(wait_for_seconds ?? (background ? 0 : DEFAULT_WAIT_SECONDS), (wait_ms) =>
      this.ask("shell_run", { ...sent, wait_ms }),
    ).catch((error) => {
      if (!(error instanceof LonglineError && error.type === "RunnerOffline")) throw error;
      // The command may be running, and its id may be one that the caller has never seen.
      throw LonglineError.from({ ...error.body, execution_id: sent.execution_id });
    });
  }

  read(execution_id: string, { cursor, wait_for_seconds }: ReadCommand): Promise<Execution> {
    return waitFor(wait_for_seconds ?? 0, (wait_ms) =>
      this.ask("shell_read", { execution_id, cursor: cursor ?? null, wait_ms }),
    );
  }
}

/** A long wait is several questions, so that a machine which has gone silent is noticed. */
async function waitFor(
  seconds: number,
  ask: (waitMs: number) => Promise<Execution>,
): Promise<Execution> {
  for (let left = seconds * 1000; ; left -= WAIT_SLICE_MS) {
    const execution = await ask(Math.min(left, WAIT_SLICE_MS));
    if (execution.status === "completed" || left <= WAIT_SLICE_MS) return execution;
  }
}
