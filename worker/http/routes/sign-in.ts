import { LonglineError } from "../../../shared/errors.ts";
import { SIGN_IN_CODE_MS } from "../../../shared/limits.ts";
import { digestOf } from "../../../shared/tokens.ts";
import { browser, type Minted } from "../../operator/access/access.ts";
import type { Env } from "../../platform/env.ts";
import type { Api } from "../api.ts";
import { type Caller, callerFor, claimsOf, notAccepted, ownerDigest } from "../auth.ts";
import { cookieHeader, readCookie, requireOwnOrigin } from "../cookie.ts";
import { operatorOf } from "../objects.ts";

export function addSignInRoutes(api: Api): void {
  api.on("GET /sign-in", async ({ request, env }) => ({
    signed_in: (await cookieCaller(request, env)) !== null,
  }));

  api.on("POST /sign-in", async ({ request, env, body: { code, token } }) => {
    if (request.headers.has("origin")) requireOwnOrigin(request);
    const minted = await (code ? fromCode : fromToken)(
      env,
      (code || token || "").trim(),
      browserName(request),
    );
    return withCookie(cookieHeader(request, minted.token, minted.expires_at ?? 0));
  });

  api.on("DELETE /sign-in", async ({ request, env }) => {
    requireOwnOrigin(request);
    const caller = await cookieCaller(request, env);
    if (caller?.id && caller.session === null)
      await operatorOf(env, caller.subject).access.revoke(caller, null, caller.id);
    return withCookie(cookieHeader(request, "", 0));
  });

  api.on("POST /sign-in/codes", async ({ caller, operator, repeatable }) => {
    const minted = await operator.access.mint(
      caller,
      { kind: "code", lifetimeMs: SIGN_IN_CODE_MS },
      repeatable,
    );
    return { code: minted.token, expires_at: new Date(minted.expires_at ?? 0).toISOString() };
  });
}

async function cookieCaller(request: Request, env: Env): Promise<Caller | null> {
  return callerFor(env, readCookie(request) ?? "");
}

async function fromCode(env: Env, code: string, name: string): Promise<Minted> {
  const [subject, owner] = [(await claimsOf(env, "code", code))?.subject, await ownerDigest(env)];
  const minted =
    subject && (await operatorOf(env, subject).access.redeem(await digestOf(code), owner, name));
  if (minted) return minted;
  const message =
    "This sign-in link has been used or has expired. Make a new one, or paste a token.";
  throw new LonglineError("Unauthenticated", message);
}

async function fromToken(env: Env, token: string, name: string): Promise<Minted> {
  const caller = await callerFor(env, token);
  if (!caller || caller.session !== null) throw notAccepted();
  return operatorOf(env, caller.subject).access.mint(caller, browser(name));
}

/** Enough for a person to tell their devices apart in a list. */
function browserName(request: Request): string {
  const agent = request.headers.get("user-agent") ?? "";
  const system = ["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"].find((it) =>
    agent.includes(it),
  );
  return system ? `Browser on ${system}` : "Browser";
}

function withCookie(cookie: string): Response {
  return new Response(null, { status: 204, headers: { "set-cookie": cookie } });
}
