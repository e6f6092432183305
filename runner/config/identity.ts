import { MAX_LIST_ITEMS } from "../../shared/limits.ts";
import type { EnrolRunner, RunnerCredential } from "../../shared/schema/descriptor.ts";
import { readStored, writeStored } from "../system/files.ts";
import type { ServerAddress } from "../system/network.ts";

const IDENTITY_VERSION = 1;

/** Who a runner is to its server. It is what makes a restarted runner the same runner. */
export interface Identity {
  id: string;
  token: string;
  server: ServerAddress;
  /** Every id it has had, newest first, so that it is itself again on a server it returns to. */
  known_as: string[];
}

export function savedIdentity(path: string): Identity | null {
  return readStored<Identity>(path, IDENTITY_VERSION);
}

/** Gets a runner's own credential from a server: for another token, or by pairing. */
export type CredentialSource = (
  asking: EnrolRunner,
  wasRefused: boolean,
) => Promise<RunnerCredential>;

/** Gets the runner a token of its own, and keeps it. `anew`, it lays no claim to any id it had. */
export async function enrol(
  path: string,
  server: ServerAddress,
  name: string,
  source: CredentialSource,
  { anew = false } = {},
): Promise<Identity> {
  const saved = savedIdentity(path);
  const earlier = (!anew && saved?.known_as) || [];
  const { id, token } = await source({ name, known_as: earlier }, saved?.server.url === server.url);
  const known_as = [...new Set([id, ...earlier])].slice(0, MAX_LIST_ITEMS);
  const identity = { id, token, server, known_as };
  writeStored(path, IDENTITY_VERSION, identity);
  return identity;
}
