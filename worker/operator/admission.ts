import { LonglineError } from "../../shared/errors.ts";
import type { UpdateFrame } from "../../shared/schema/descriptor.ts";
import { type Pass, withdrawn } from "../platform/audience.ts";
import { send } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import type { Operator } from "./operator.ts";

export type OperatorTicket =
  | { role: "runner"; runner: string; digest: string }
  | { role: "watcher"; subject: string; pass: Pass };

/** Accepts or refuses a socket to an operator. */
export function admit(operator: Operator, ticket: OperatorTicket, accept: Accept): void {
  if (ticket.role === "runner") {
    if (!operator.exists || !operator.runners.verifies(ticket.runner, ticket.digest)) {
      throw new LonglineError("Unauthenticated", "This server does not know that runner token.");
    }
    operator.sockets.admit(accept, ticket.runner);
    return;
  }
  operator.establish(ticket.subject);
  if (ticket.pass && !operator.credentials.get(ticket.pass.id)) throw withdrawn();
  const socket = operator.watchers.admit(accept, ticket.pass);
  send<UpdateFrame>(socket, { type: "inventory", inventory: operator.inventory });
  send<UpdateFrame>(socket, { type: "ready" });
}
