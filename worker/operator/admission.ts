import { LonglineError } from "../../shared/errors.ts";
import type { ConnectionIds } from "../../shared/link/runner-link.ts";
import type { UpdateFrame } from "../../shared/schema/descriptor.ts";
import type { Entrant } from "../platform/entrant.ts";
import { send } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import { requireStillGood } from "./access.ts";
import type { Operator } from "./operator.ts";
import { asRevocation, runnerIsCopy } from "./runner-sockets.ts";
import { sessionWithShell } from "./shell-calls.ts";

type RunnerTicket = { role: "runner"; runner: string; digest: string } & ConnectionIds;

export type OperatorTicket =
  | RunnerTicket
  | ({ role: "terminal"; session_id: string } & Entrant)
  | ({ role: "watcher"; subject: string } & Entrant);

/** Accepts or refuses a socket to an operator. */
export async function admit(
  operator: Operator,
  ticket: OperatorTicket,
  accept: Accept,
): Promise<void> {
  if (ticket.role === "runner") return admitRunner(operator, ticket, accept);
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

async function admitRunner(
  operator: Operator,
  ticket: RunnerTicket,
  accept: Accept,
): Promise<void> {
  requireRunnerToken(operator, ticket);
  const isCopy = await operator.sockets.isHeldByAnother(ticket.runner, ticket.replaces);
  // It may have been revoked during the wait.
  requireRunnerToken(operator, ticket);
  if (isCopy) throw runnerIsCopy();
  operator.sockets.admit(accept, ticket.runner, ticket.connection);
}

function requireRunnerToken({ exists, runners }: Operator, { runner, digest }: RunnerTicket): void {
  if (exists && runners.verifies(runner, digest)) return;
  const refusal = new LonglineError(
    "Unauthenticated",
    "This server does not know that runner token.",
  );
  const revoked = exists && runners.knows(runner) && !runners.isActive(runner);
  throw revoked ? asRevocation(refusal) : refusal;
}
