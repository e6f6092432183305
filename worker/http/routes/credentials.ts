import {
  CreateShare,
  CreateToken,
  type CredentialInfo,
  CredentialList,
  NewCredential,
} from "../../../shared/schema/access.ts";
import type { Env } from "../../env.ts";
import { operatorOf, sessionOf } from "../../objects.ts";
import type { Wanted } from "../../operator/access.ts";
import type { Credential } from "../../operator/credentials.ts";
import type { Api } from "../api.ts";
import { type Caller, ownerDigest } from "../auth.ts";

export function addTokenRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/tokens",
      summary: "The caller's API tokens and signed-in browsers",
      access: "settings",
      answer: CredentialList,
    },
    ({ env, caller }) => list(env, caller, null),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/tokens",
      summary: "Make a named token, with no more than the caller holds",
      access: "settings",
      body: CreateToken,
      status: 201,
      answer: NewCredential,
    },
    ({ env, caller, body: { name, grants, expires_in_seconds } }) =>
      create(env, caller, { kind: "token", name, grants }, expires_in_seconds),
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/tokens/{id}",
      summary: "Revoke a token or a browser, with its sockets and what it minted",
      access: "settings",
      status: 204,
    },
    ({ env, caller, params }) =>
      operatorOf(env, caller.subject).revoke(caller.subject, caller, null, params.id),
  );
}

export function addShareRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/shares",
      summary: "A session's share links",
      access: "drive",
      answer: CredentialList,
    },
    async ({ env, caller, params }) => list(env, caller, await existing(env, caller, params.id)),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/shares",
      summary: "Make a token that reads and follows this session alone",
      access: "drive",
      body: CreateShare,
      status: 201,
      answer: NewCredential,
    },
    async ({ env, caller, params, body }) => {
      const session = await existing(env, caller, params.id);
      return create(
        env,
        caller,
        { kind: "share", grants: ["read"], session },
        body.expires_in_seconds,
      );
    },
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/sessions/{id}/shares/{share_id}",
      summary: "Revoke a share link, and close its sockets",
      access: "drive",
      status: 204,
    },
    ({ env, caller, params }) =>
      operatorOf(env, caller.subject).revoke(caller.subject, caller, params.id, params.share_id),
  );
}

async function existing(env: Env, { subject }: Caller, id: string): Promise<string> {
  return (await sessionOf(env, subject, id).summary()).session_id;
}

async function list(
  env: Env,
  { subject, id }: Caller,
  session: string | null,
): Promise<CredentialList> {
  const found = await operatorOf(env, subject).credentials(
    subject,
    session,
    await ownerDigest(env),
  );
  return { items: found.map((each) => ({ ...describe(each), current: each.id === id })) };
}

async function create(
  env: Env,
  caller: Caller,
  wanted: Omit<Wanted, "lifetimeMs">,
  seconds: number | null | undefined,
): Promise<NewCredential> {
  const lifetimeMs = seconds ? seconds * 1000 : null;
  const minted = await operatorOf(env, caller.subject).mint(caller.subject, caller, {
    ...wanted,
    lifetimeMs,
  });
  return { ...describe(minted), token: minted.token };
}

function describe({ id, kind, name, grants, created_at, expires_at }: Credential): CredentialInfo {
  return {
    id,
    kind: kind as CredentialInfo["kind"],
    name,
    grants: [...grants],
    current: false,
    created_at: new Date(created_at).toISOString(),
    expires_at: expires_at === null ? null : new Date(expires_at).toISOString(),
  };
}
