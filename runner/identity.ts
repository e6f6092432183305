import { MAX_LIST_ITEMS } from "../shared/limits.ts";
import { Client } from "./node-client.ts";
import { readStored, writeStored } from "./system/files.ts";
import type { ServerAddress } from "./system/network.ts";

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

/** Trades the owner's token for the runner's own, and keeps that. */
export async function enrol(
  path: string,
  server: ServerAddress,
  ownerToken: string,
  name: string,
): Promise<Identity> {
  const earlier = savedIdentity(path)?.known_as ?? [];
  const client = new Client({ ...server, token: ownerToken });
  const { id, token } = await client.enrolRunner({ name, known_as: earlier });
  const known_as = [...new Set([id, ...earlier])].slice(0, MAX_LIST_ITEMS);
  const identity = { id, token, server, known_as };
  writeStored(path, IDENTITY_VERSION, identity);
  return identity;
}
