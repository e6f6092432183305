import type { InputOf } from "../../shared/link/runner-link.ts";
import type { Summary } from "../../shared/schema/session.ts";
import type { ShellQuestion } from "../../shared/schema/shell.ts";
import { noSuchSession } from "../session/refusals.ts";
import type { Operator } from "./operator.ts";
import { machineRevoked, shellEnded } from "./terminals.ts";

/** The session, if it can have a shell. Its own object is not woken to say so. */
export function sessionWithShell(operator: Operator, sessionId: string): Summary {
  const indexed = operator.exists && operator.index.find(sessionId);
  if (!indexed) throw noSuchSession();
  if (indexed.summary.state === "ended") throw shellEnded();
  if (!operator.runners.isActive(indexed.summary.runner)) throw machineRevoked();
  return indexed.summary;
}

/** What the Worker can ask about the shells of an operator's sessions. */
export class ShellCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  askShell(sessionId: string, question: ShellQuestion, request: object): Promise<unknown> {
    const { runner, session_id, workdir } = sessionWithShell(this.#operator, sessionId);
    const input = { ...request, session_id, workdir } as InputOf<ShellQuestion>;
    return this.#operator.sockets.ask(runner, question, input);
  }

  /** Whether this session's machine gives agents the shell; with null, whether any machine does. */
  offersAgentShell(sessionId: string | null): boolean {
    const { exists, index, runners } = this.#operator;
    if (!exists) return false;
    const runner = sessionId && index.find(sessionId)?.summary.runner;
    return runners
      .all()
      .some(({ id, report }) => report?.agent_shell && (sessionId === null || id === runner));
  }
}
