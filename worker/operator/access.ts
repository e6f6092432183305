import { digestOf, mintToken } from "../../shared/tokens.ts";
import { withdrawn } from "../platform/audience.ts";
import type { Credential, CredentialKind } from "./credentials.ts";
import type { Operator } from "./operator.ts";

const MINUTE_MS = 60_000;
const LIFETIME_MS: Record<CredentialKind, number> = {
  code: 15 * MINUTE_MS,
  browser: 90 * 24 * 60 * MINUTE_MS,
};

/** Whoever mints: a stored credential, or the owner's secret, which has no id. */
export type Minter = Pick<Credential, "grants" | "root" | "expires_at"> & { id: string | null };

export interface Minted {
  token: string;
  expires_at: number;
}

/** A new credential never holds more than its minter, and never outlives it. */
export async function mint(operator: Operator, kind: CredentialKind, by: Minter): Promise<Minted> {
  const token = mintToken(kind === "code" ? "code" : "user", { subject: operator.subject });
  const digest = await digestOf(token);
  if (by.id !== null && !operator.credentials.has(by.id)) throw withdrawn();
  const now = operator.now();
  const expires_at = Math.min(now + LIFETIME_MS[kind], by.expires_at ?? Number.POSITIVE_INFINITY);
  const { grants, root, id: parent } = by;
  operator.credentials.add(
    digest,
    { id: crypto.randomUUID(), kind, grants, parent, root, expires_at },
    now,
  );
  return { token, expires_at };
}

/** `ownerDigest` is that of the owner's secret as it is now. */
export function verify(operator: Operator, digest: string, ownerDigest: string): Credential | null {
  const found = operator.exists ? operator.credentials.find(digest, operator.now()) : null;
  return found && (found.root === null || found.root === ownerDigest) ? found : null;
}

/** Trades a one-time code for a browser's credential. The code is spent before anything is awaited. */
export function redeem(
  operator: Operator,
  digest: string,
  ownerDigest: string,
): Promise<Minted> | null {
  const code = verify(operator, digest, ownerDigest);
  if (code?.kind !== "code") return null;
  operator.credentials.remove(code.id);
  const expires_at = code.parent === null ? null : operator.credentials.expiryOf(code.parent);
  return mint(operator, "browser", { ...code, id: code.parent, expires_at });
}

/** Withdraws a credential and what it minted, and closes the sockets that they opened. */
export async function revoke(operator: Operator, id: string): Promise<void> {
  const ids = operator.credentials.remove(id);
  operator.watchers.revoke(ids);
  const followed = operator.index.followed();
  await Promise.all(
    followed.map(({ summary }) => operator.session(summary.session_id).revoke(ids)),
  );
}
