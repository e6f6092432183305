import { LonglineError } from "../../shared/errors.ts";
import type { UpdateFrame } from "../../shared/schema/descriptor.ts";
import { type Pass, withdrawn } from "../platform/audience.ts";
import { send } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import type { Operator } from "./operator.ts";
import { asRevocation } from "./runner-sockets.ts";
import { sessionWithShell } from "./shell-calls.ts";

export type OperatorTicket =
  | { role: "runner"; runner: string; digest: string }
  | { role: "terminal"; session_id: string; pass: Pass }
  | { role: "watcher"; subject: string; pass: Pass };

/** Accepts or refuses a socket to an operator. */
export function admit(operator: Operator, ticket: OperatorTicket, accept: Accept): void {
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
  if (ticket.role === "terminal") {
    const { runner, session_id } = sessionWithShell(operator, ticket.session_id);
    if (ticket.pass && !operator.credentials.get(ticket.pass.id)) throw withdrawn();
    operator.sockets.terminals.admit(accept, ticket.pass, runner, session_id);
    return;
  }
  operator.establish(ticket.subject);
  if (ticket.pass && !operator.credentials.get(ticket.pass.id)) throw withdrawn();
  const socket = operator.watchers.admit(accept, ticket.pass);
  send<UpdateFrame>(socket, { type: "inventory", inventory: operator.inventory });
  send<UpdateFrame>(socket, { type: "ready" });
}
