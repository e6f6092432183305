import { LonglineError } from "../../shared/errors.ts";
import type { UpdateFrame } from "../../shared/schema/descriptor.ts";
import type { Entrant } from "../platform/entrant.ts";
import { send } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import { requireStillGood } from "./access.ts";
import type { Operator } from "./operator.ts";
import { asRevocation } from "./runner-sockets.ts";
import { sessionWithShell } from "./shell-calls.ts";

export type OperatorTicket =
  | { role: "runner"; runner: string; digest: string }
  | ({ role: "terminal"; session_id: string } & Entrant)
  | ({ role: "watcher"; subject: string } & Entrant);

/** Accepts or refuses a socket to an operator. */
export async function admit(
  operator: Operator,
  ticket: OperatorTicket,
  accept: Accept,
): Promise<void> {
  if (ticket.role === "runner") {
    const { exists, runners } = operator;
    if (!exists || !runners.verifies(ticket.runner, ticket.digest)) {
      const refusal = new LonglineError(
        "Unauthenticated",
        "This server does not know that runner token.",
      );
      const revoked = exists && runners.knows(ticket.runner) && !runners.isActive(ticket.runner);
      throw revoked ? asRevocation(refusal) : refusal;
    }
    operator.sockets.admit(accept, ticket.runner);
    return;
  }
  if (ticket.role === "watcher") operator.establish(ticket.subject);
  if (ticket.root) await operator.secret.learn(ticket.root);
  requireStillGood(operator, ticket.pass?.id ?? null, ticket.root);
  if (ticket.role === "terminal") {
    const { runner, session_id } = sessionWithShell(operator, ticket.session_id);
    operator.sockets.terminals.admit(accept, ticket, runner, session_id);
    return;
  }
  const socket = operator.watchers.admit(accept, ticket);
  send<UpdateFrame>(socket, { type: "inventory", inventory: operator.inventory });
  send<UpdateFrame>(socket, { type: "ready" });
}
