import {
  BeginPairing,
  Pairing,
  PairingCode,
  PairingInfo,
  PairingResult,
  PairingSecret,
} from "../../../shared/schema/access.ts";
import { digestOf } from "../../../shared/tokens.ts";
import { directoryOf } from "../../objects.ts";
import type { Api } from "../api.ts";
import { ownerDigest, requireCommissioned } from "../auth.ts";

/** Codes and secrets travel in bodies, so that no log of URLs holds one. */
export function addPairingRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/pairings",
      summary: "Ask to be paired, as a runner or a command line",
      access: "public",
      body: BeginPairing,
      status: 201,
      answer: Pairing,
    },
    ({ request, env, body }) => {
      requireCommissioned(env);
      return directoryOf(env).beginPairing(body, request.headers.get("cf-connecting-ip"));
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/pairings/collect",
      summary: "Collect the token of a pairing that has been confirmed, once",
      access: "public",
      body: PairingSecret,
      answer: PairingResult,
    },
    async ({ env, body }) => {
      // The pairing's object must know of a new secret before it honours an old confirmation.
      await ownerDigest(env);
      return { credential: await directoryOf(env).collectPairing(await digestOf(body.secret)) };
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/pairings/find",
      summary: "What is asking to be paired under a code",
      access: "settings",
      body: PairingCode,
      answer: PairingInfo,
    },
    ({ env, caller, body }) => directoryOf(env).findPairing(caller.subject, body.code),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/pairings/confirm",
      summary: "Pair it with the caller",
      access: "settings",
      body: PairingCode,
      answer: PairingInfo,
    },
    ({ env, caller, body }) => directoryOf(env).confirmPairing(caller.subject, caller, body.code),
  );
}
