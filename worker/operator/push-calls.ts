import { buildPushPayload } from "@block65/webcrypto-web-push";
import { encodeBase64Url } from "hono/utils/encode";
import { messageOf } from "../../shared/errors.ts";
import { MAX_PUSH_TARGETS } from "../../shared/limits.ts";
import type { PushNotice, PushTarget } from "../../shared/schema/push.ts";
import { log } from "../platform/log.ts";
import { isCurrent, type Minter } from "./access.ts";
import type { Operator } from "./operator.ts";

/** An approval is still wanted tomorrow. */
const KEEP_SECONDS = 24 * 3600;
const SEND_DEADLINE_MS = 15_000;
/** What a push service answers for a subscription that no longer exists. */
const GONE = [404, 410];

export interface Vapid {
  subject: string;
  publicKey: string;
  privateKey: string;
}

/** Where an operator wants Web Push notices sent. */
export class PushCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  /** The keys are made at first use. `origin` is the contact that push services are given. */
  async pushKey(subject: string, origin: string): Promise<string> {
    const { facts } = this.#operator.establish(subject);
    const made = facts.get("vapid") ?? (await generateVapid(origin));
    // Another call may have stored its own meanwhile.
    const vapid = facts.get("vapid") ?? made;
    facts.set("vapid", vapid);
    return vapid.publicKey;
  }

  /** A subscription lasts only as long as the credential that made it. Past the limit, the oldest goes. */
  async subscribePush(
    subject: string,
    origin: string,
    by: Minter,
    target: PushTarget,
  ): Promise<void> {
    await this.pushKey(subject, origin);
    const { db } = this.#operator;
    db.write(() => {
      db.run(
        "INSERT OR REPLACE INTO push_targets VALUES (?, ?, ?, ?)",
        target.endpoint,
        JSON.stringify(target.keys),
        by.id,
        by.root,
      );
      db.run(
        "DELETE FROM push_targets WHERE rowid NOT IN (SELECT rowid FROM push_targets ORDER BY rowid DESC LIMIT ?)",
        MAX_PUSH_TARGETS,
      );
    });
  }

  unsubscribePush(subject: string, endpoint: string): void {
    forget(this.#operator.establish(subject), endpoint);
  }
}

/** Sends a notice to each of the operator's devices, once. It never rejects. */
export async function notify(operator: Operator, notice: PushNotice): Promise<void> {
  const vapid = operator.facts.get("vapid");
  if (!vapid) return;
  const targets = operator.db.all<{
    endpoint: string;
    keys: string;
    credential: string | null;
    root: string | null;
  }>("SELECT * FROM push_targets");
  const sending = targets.map(async ({ endpoint, keys, credential, root }) => {
    try {
      const current =
        isCurrent({ root }, await operator.ownerDigest()) &&
        (credential === null || operator.credentials.get(credential));
      const status = current
        ? await deliver({ endpoint, keys: JSON.parse(keys) }, notice, vapid)
        : null;
      if (status === null || GONE.includes(status)) forget(operator, endpoint);
      else if (status >= 300)
        log("warn", "push_refused", { session_id: notice.session_id, status });
    } catch (error) {
      // The endpoint is a capability, and a fetch's error may quote it.
      const reason = messageOf(error).replaceAll(endpoint, "[endpoint]");
      log("warn", "push_failed", { session_id: notice.session_id, reason });
    }
  });
  await Promise.all(sending);
}

async function deliver(target: PushTarget, notice: PushNotice, vapid: Vapid): Promise<number> {
  const options = {
    ttl: KEEP_SECONDS,
    urgency: notice.kind === "approval" ? "high" : "normal",
  } as const;
  const request = await buildPushPayload(
    { data: { ...notice }, options },
    { ...target, expirationTime: null },
    vapid,
  );
  const response = await fetch(target.endpoint, {
    ...request,
    redirect: "manual",
    signal: AbortSignal.timeout(SEND_DEADLINE_MS),
  });
  await response.body?.cancel();
  return response.status;
}

function forget({ db }: Operator, endpoint: string): void {
  db.write(() => db.run("DELETE FROM push_targets WHERE endpoint = ?", endpoint));
}

async function generateVapid(origin: string): Promise<Vapid> {
  const curve = { name: "ECDSA", namedCurve: "P-256" };
  const pair = (await crypto.subtle.generateKey(curve, true, ["sign"])) as CryptoKeyPair;
  const point = (await crypto.subtle.exportKey("raw", pair.publicKey)) as ArrayBuffer;
  const { d = "" } = (await crypto.subtle.exportKey("jwk", pair.privateKey)) as JsonWebKey;
  // VAPID takes only an https: or a mailto: contact.
  return {
    subject: origin.replace(/^http:/, "https:"),
    publicKey: encodeBase64Url(point).replace(/=+$/, ""),
    privateKey: d,
  };
}
