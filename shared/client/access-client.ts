import type {
  BeginPairing,
  CreateShare,
  CreateToken,
  CredentialList,
  Invitation,
  Invite,
  NewCredential,
  Pairing,
  PairingInfo,
  PairingResult,
  PersonList,
} from "../schema/access.ts";
import type { PushKey, PushTarget } from "../schema/push.ts";
import { route, sessionRoute, type Transport } from "./transport.ts";

/** Who and what may reach a server: tokens, share links, people, pairing and push. It is `client.access`. */
export class AccessClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The caller's API tokens and signed-in browsers. */
  tokens(): Promise<CredentialList> {
    return this.#transport.json("GET", "/tokens");
  }

  createToken(body: CreateToken): Promise<NewCredential> {
    return this.#transport.json("POST", "/tokens", { body });
  }

  /** Also closes its sockets and withdraws what it minted. */
  async revokeToken(id: string): Promise<void> {
    await this.#transport.text("DELETE", route("tokens", id));
  }

  async shares(sessionId: string): Promise<CredentialList> {
    return this.#transport.json("GET", sessionRoute(sessionId, "shares"));
  }

  /** A token that can read and follow this session and nothing else, for a link to `/share/ID#TOKEN`. */
  async createShare(sessionId: string, body: CreateShare = {}): Promise<NewCredential> {
    return this.#transport.json("POST", sessionRoute(sessionId, "shares"), { body });
  }

  async revokeShare(sessionId: string, shareId: string): Promise<void> {
    await this.#transport.text("DELETE", sessionRoute(sessionId, "shares", shareId));
  }

  operators(): Promise<PersonList> {
    return this.#transport.json("GET", "/operators");
  }

  /** The code signs them in, by a link to `/#sign-in=CODE`. */
  invite(body: Invite): Promise<Invitation> {
    return this.#transport.json("POST", "/operators", { body });
  }

  /** A new code for somebody who can no longer sign in. Only the owner may ask. */
  inviteAgain(operatorId: string): Promise<Invitation> {
    return this.#transport.json("POST", route("operators", operatorId, "invitations"));
  }

  async revokeOperator(operatorId: string): Promise<void> {
    await this.#transport.text("DELETE", route("operators", operatorId));
  }

  /** For a program that has no credential. */
  beginPairing(body: BeginPairing): Promise<Pairing> {
    return this.#transport.json("POST", "/pairings", { body });
  }

  collectPairing(secret: string): Promise<PairingResult> {
    return this.#transport.json("POST", "/pairings/collect", { body: { secret } });
  }

  /** What is asking to be paired under this code. */
  findPairing(code: string): Promise<PairingInfo> {
    return this.#transport.json("POST", "/pairings/find", { body: { code } });
  }

  confirmPairing(code: string): Promise<PairingInfo> {
    return this.#transport.json("POST", "/pairings/confirm", { body: { code } });
  }

  pushKey(): Promise<PushKey> {
    return this.#transport.json("GET", "/push");
  }

  async subscribePush(body: PushTarget): Promise<void> {
    await this.#transport.text("PUT", "/push", { body });
  }

  async unsubscribePush(endpoint: string): Promise<void> {
    await this.#transport.text("DELETE", "/push", { body: { endpoint } });
  }
}
