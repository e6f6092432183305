import { LonglineError } from "../../../shared/errors.ts";
import { Invitation, Invite, PersonList } from "../../../shared/schema/access.ts";
import { OWNER_SUBJECT } from "../../../shared/tokens.ts";
import type { Env } from "../../env.ts";
import { directoryOf, operatorOf } from "../../objects.ts";
import type { Api } from "../api.ts";
import type { Caller } from "../auth.ts";

export function addOperatorRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/operators",
      summary: "The people invited to this server",
      access: "admin",
      answer: PersonList,
    },
    async ({ env }) => ({ items: await directoryOf(env).people() }),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/operators",
      summary: "Invite a person, with no more than the caller holds",
      access: "admin",
      body: Invite,
      status: 201,
      answer: Invitation,
    },
    async ({ env, caller, body }) => {
      const id = await operatorOf(env, caller.subject).anchor(caller.id);
      return directoryOf(env).invite({ ...caller, id }, body);
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/operators/{id}/invitations",
      summary: "A new sign-in code for a person, in place of any unused one; for the owner alone",
      access: "admin",
      status: 201,
      answer: Invitation,
    },
    async ({ env, caller, params }) => {
      await requireOwnersOwn(env, caller);
      return directoryOf(env).inviteAgain(caller, params.id);
    },
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/operators/{id}",
      summary: "Revoke a person, with their sockets, machines and all they minted",
      access: "admin",
      status: 204,
    },
    ({ env, caller, params }) => directoryOf(env).revokePerson(params.id, caller),
  );
}

/** The code reaches that person's sessions and machines, which no token or other operator holds. */
async function requireOwnersOwn(env: Env, { subject, id }: Caller): Promise<void> {
  if (subject === OWNER_SUBJECT && (await operatorOf(env, subject).anchor(id)) === null) return;
  throw new LonglineError(
    "Forbidden",
    "Only the owner, signed in by the server's secret, can sign in another person.",
  );
}
