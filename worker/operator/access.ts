import { LonglineError } from "../../shared/errors.ts";
import type { Grant } from "../../shared/grants.ts";
import { BROWSER_SIGN_IN_MS, MAX_CREDENTIALS, MAX_SIGN_INS } from "../../shared/limits.ts";
import { digestOf, mintToken } from "../../shared/tokens.ts";
import { withdrawn } from "../platform/listener-set.ts";
import { needsGrant } from "../session/refusals.ts";
import type { Credential, CredentialKind } from "./credentials.ts";
import type { Operator } from "./operator.ts";

/** Whoever mints: a stored credential, or the owner's secret, which has no id. */
export type Minter = Pick<Credential, "grants" | "root"> & { id: string | null };

export interface Wanted {
  kind: CredentialKind;
  name?: string;
  /** The minter's own, unless given. */
  grants?: readonly Grant[];
  session?: string;
  lifetimeMs: number | null;
}

export type Minted = Credential & { token: string };

export function browser(name: string): Wanted {
  return { kind: "browser", name, lifetimeMs: BROWSER_SIGN_IN_MS };
}

export function requireHeld(
  by: Minter,
  grants: readonly Grant[],
  toDo = "hand that grant on",
): void {
  const lacking = grants.find((grant) => !by.grants.includes(grant));
  if (lacking) throw needsGrant(lacking, toDo);
}

/**
 * The credential that something lasting descends from. A browser only stands for whatever signed
 * it in, so signing out does not withdraw the tokens and machines that were added there.
 */
export function anchorOf(operator: Operator, id: string | null): Credential | null {
  if (id === null) return null;
  const credential = operator.credentials.get(id);
  if (!credential) throw withdrawn();
  return credential.kind === "browser" ? anchorOf(operator, credential.parent) : credential;
}

/** For a socket on its way in. Its credential may have ended since the Worker verified it. */
export function requireStillGood(operator: Operator, id: string | null, root: string | null): void {
  if (id !== null && !operator.credentials.get(id)) throw withdrawn();
  if (operator.secret.isReplaced(root)) throw withdrawn();
}

/** A new credential never holds more than its minter, and never outlives what it descends from. */
export async function mint(operator: Operator, by: Minter, wanted: Wanted): Promise<Minted> {
  const { kind, name = "", grants = by.grants, session = null, lifetimeMs } = wanted;
  requireHeld(by, grants);
  const token = mintToken(kind === "code" ? "code" : "user", { subject: operator.subject });
  const digest = await digestOf(token);
  const anchor = anchorOf(operator, by.id);
  // An unused code goes when the browser that showed it signs out.
  const parent = kind === "code" ? by.id : (anchor?.id ?? null);
  const displaced = makeRoom(operator, { kind, parent, root: by.root });
  const created_at = operator.now();
  const ends = [lifetimeMs && created_at + lifetimeMs, anchor?.expires_at].filter(
    (at) => typeof at === "number",
  );
  const credential: Credential = {
    ...{ id: crypto.randomUUID(), kind, name, grants, session, root: by.root, created_at },
    parent,
    expires_at: ends.length > 0 ? Math.min(...ends) : null,
  };
  operator.credentials.add(digest, credential);
  // A browser may have sockets, which no later revocation could find once its row had gone.
  if (kind === "browser") await Promise.all(displaced.map((id) => revoke(operator, id)));
  else if (displaced.length > 0) operator.credentials.remove(displaced);
  return { ...credential, token };
}

/** A code that descends from the person, not from one of their browsers or tokens. */
export function isInvitation(
  { subject }: Operator,
  { kind, parent }: Pick<Credential, "kind" | "parent">,
): boolean {
  return kind === "code" && parent === subject;
}

/** Refuses one token or link too many. Returns the ids of the older sign-ins that a new one displaces. */
function makeRoom(
  operator: Operator,
  wanted: Pick<Credential, "kind" | "parent" | "root">,
): string[] {
  const { credentials, secret } = operator;
  const { kind, parent, root } = wanted;
  const all = credentials.all();
  const stale = all.filter((each) => secret.isReplaced(each.root));
  if (stale.length > 0 && secret.isCertain) credentials.remove(stale.map(({ id }) => id));
  const alike = all.filter((each) => each.kind === kind && !stale.includes(each));
  if (kind === "code" || kind === "browser") {
    const siblings = alike.filter((each) => each.parent === parent && each.root === root);
    const most = isInvitation(operator, wanted) ? 1 : MAX_SIGN_INS;
    return siblings.slice(0, Math.max(0, siblings.length + 1 - most)).map(({ id }) => id);
  }
  if (alike.length < MAX_CREDENTIALS) return [];
  const what = kind === "share" ? "share links" : "tokens";
  const message = `An operator is limited to ${MAX_CREDENTIALS} ${what}. Revoke one.`;
  throw new LonglineError("RateLimited", message);
}

/** `ownerDigest` is that of the owner's secret as it is now. */
export function isCurrent({ root }: Pick<Credential, "root">, ownerDigest: string): boolean {
  return root === null || root === ownerDigest;
}

/**
 * Withdraws a credential and all that it minted: credentials, machines and people. They stop working
 * at once. Their rows go last, so a revocation that fails halfway can be asked for again.
 */
export async function revoke(operator: Operator, id: string): Promise<void> {
  const { credentials, runners } = operator;
  const ids = credentials.family(id);
  credentials.suspend(ids);
  await Promise.all([
    operator.closeSockets(ids),
    ...runners.enrolledBy(ids).map((runner) => operator.revokeRunner(runner)),
    operator.directory.revokeInvitedBy(ids),
  ]);
  credentials.remove(ids);
}
