import { z } from "zod";
import { LonglineError } from "../../../shared/errors.ts";
import { ConnectionIds, LINK_PROTOCOL } from "../../../shared/link/runner-link.ts";
import {
  Directory,
  EnrolRunner,
  RenameRunner,
  RunnerCredential,
} from "../../../shared/schema/descriptor.ts";
import { Path } from "../../../shared/schema/primitives.ts";
import { askRunner, operatorOf, operatorStub, sessionStub } from "../../objects.ts";
import type { OperatorTicket } from "../../operator/admission.ts";
import { upgrade } from "../../platform/upgrade.ts";
import { fenced } from "../../session/keeper-socket.ts";
import type { SessionTicket } from "../../session/session-slot.ts";
import { type Api, queryInt } from "../api.ts";
import { notAccepted, presentedClaims } from "../auth.ts";
import { sessionExists } from "../known-objects.ts";

const LinkQuery = z.object({ protocol: queryInt(0).optional() });

function requireProtocol({ protocol }: z.infer<typeof LinkQuery>): void {
  if (protocol === LINK_PROTOCOL) return;
  const older = (protocol ?? 0) < LINK_PROTOCOL ? "Longline on this machine" : "the server";
  throw new LonglineError(
    "ProtocolMismatch",
    `This machine speaks link protocol ${protocol ?? 0} and the server speaks ${LINK_PROTOCOL}. ` +
      `Upgrade ${older}. Output that is not yet delivered stays on the machine until then.`,
  );
}

export function addMachineRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/runners",
      summary: "Get a token that can act as one runner and nothing else",
      access: "settings",
      body: EnrolRunner,
      status: 201,
      answer: RunnerCredential,
    },
    ({ env, caller, body }) =>
      operatorOf(env, caller.subject).enrolRunner(caller.subject, caller, body),
  );

  api.route(
    {
      method: "patch",
      path: "/assistant/runners/{id}",
      summary: "Rename a machine",
      access: "settings",
      body: RenameRunner,
      status: 204,
    },
    ({ env, caller: { subject }, params, body }) =>
      operatorOf(env, subject).renameRunner(subject, params.id, body.name),
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/runners/{id}",
      summary: "Revoke a machine: its socket closes, its agents are fenced and its sessions end",
      access: "settings",
      status: 204,
    },
    ({ env, caller: { subject }, params }) =>
      operatorOf(env, subject).revokeRunner(subject, params.id),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/directories",
      summary: "The directories in one of a runner's, within its roots",
      access: "drive",
      query: z.object({ path: Path.optional() }),
      answer: Directory,
    },
    ({ env, caller: { subject }, params, query }) =>
      askRunner(env, subject, params.id, "browse", { path: query.path ?? null }),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/link/runner",
      summary: "A runner's control socket",
      access: "runner_token",
      query: LinkQuery.extend(ConnectionIds.shape),
      status: 101,
    },
    async ({ request, env, query }) => {
      const { subject, runner, digest } = await presentedClaims(request, env, "runner");
      requireProtocol(query);
      const stub = operatorStub(env, subject);
      const { connection, replaces } = query;
      const ticket = { role: "runner", runner, digest, connection, replaces } as const;
      return upgrade<OperatorTicket>(request, stub, ticket);
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/link/keeper",
      summary: "A keeper's socket to its session",
      access: "keeper_token",
      query: LinkQuery,
      status: 101,
    },
    async ({ request, env, query }) => {
      const { subject, runner, session, digest } = await presentedClaims(request, env, "keeper");
      requireProtocol(query);
      try {
        if (!(await sessionExists(env, subject, session))) throw fenced();
        const stub = sessionStub(env, subject, session);
        return await upgrade<SessionTicket>(request, stub, { role: "keeper", digest });
      } catch (error) {
        // A fence makes a keeper drop its spool. Another server that has come up at the same
        // address has no right to say so, and is told apart by not knowing the keeper's runner.
        const isFence = error instanceof LonglineError && error.type === "Fenced";
        if (isFence && !(await operatorOf(env, subject).knowsRunner(runner))) throw notAccepted();
        throw error;
      }
    },
  );
}
