import { LonglineError } from "../../shared/errors.ts";
import { ALL_GRANTS, type Grant } from "../../shared/grants.ts";
import { type Claims, digestOf, readClaims, type TokenKind } from "../../shared/tokens.ts";
import type { Env } from "../env.ts";
import { offeredProtocols } from "../platform/upgrade.ts";

export const OWNER_SUBJECT = "operator";

/** A person, or a program acting for one. */
export interface Caller {
  subject: string;
  grants: readonly Grant[];
}

export function requireCommissioned(env: Env): string {
  if (env.LONGLINE_OWNER_TOKEN) return env.LONGLINE_OWNER_TOKEN;
  const message = "This server has no LONGLINE_OWNER_TOKEN secret, so it lets nobody in. Set one.";
  throw new LonglineError("NotCommissioned", message);
}

export async function authenticate(request: Request, env: Env): Promise<Caller> {
  const owner = requireCommissioned(env);
  if ((await digestOf(presentedToken(request))) !== (await digestOf(owner))) throw notAccepted();
  return { subject: OWNER_SUBJECT, grants: ALL_GRANTS };
}

/** What a machine's token claims, and its digest for the object that can verify it. */
export async function presentedClaims<Kind extends TokenKind>(
  request: Request,
  kind: Kind,
): Promise<Claims<Kind> & { digest: string }> {
  const token = presentedToken(request);
  const claims = readClaims(kind, token);
  if (!claims) throw notAccepted();
  return { ...claims, digest: await digestOf(token) };
}

export function notAccepted(): LonglineError {
  return new LonglineError("Unauthenticated", "The server does not accept that token here.");
}

function presentedToken(request: Request): string {
  const header = /^Bearer +(.+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (header) return header;
  const protocol = offeredProtocols(request).find((it) => it.startsWith("bearer."));
  // A subprotocol may hold few characters, so the SDK percent-encodes the others.
  if (protocol) return protocol.slice("bearer.".length).replace(/%([0-7][\da-f])/gi, fromHex);
  throw new LonglineError("Unauthenticated", "Send a token as `Authorization: Bearer TOKEN`.");
}

function fromHex(_: string, hex: string): string {
  return String.fromCharCode(Number.parseInt(hex, 16));
}
