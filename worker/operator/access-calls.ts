import { LonglineError } from "../../shared/errors.ts";
import type { Grant } from "../../shared/grants.ts";
import { INVITATION_MS } from "../../shared/limits.ts";
import { randomSecret } from "../../shared/tokens.ts";
import {
  anchorOf,
  browser,
  isCurrent,
  isInvitation,
  type Minted,
  type Minter,
  mint,
  requireHeld,
  revoke,
  type Wanted,
} from "./access.ts";
import type { Credential } from "./credentials.ts";
import type { Operator } from "./operator.ts";
import { noSuchPerson } from "./people-calls.ts";

/** What the Worker can ask about an operator's credentials. A `subject` given here is verified. */
export class AccessCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  verify(digest: string, ownerDigest: string): Credential | null {
    const found = this.#operator.exists && this.#operator.credentials.find(digest);
    return found && isCurrent(found, ownerDigest) ? found : null;
  }

  /** The digest of the owner's secret, as a front Worker has it. False asks to be told again. */
  learnSecret(ownerDigest: string): Promise<boolean> {
    return this.#operator.secret.learn(ownerDigest);
  }

  mint(subject: string, by: Minter, wanted: Wanted): Promise<Minted> {
    return mint(this.#operator.establish(subject), by, wanted);
  }

  /** Trades a one-time code for a browser's credential. The code is spent before anything is awaited. */
  redeem(digest: string, ownerDigest: string, name: string): Promise<Minted> | null {
    const code = this.verify(digest, ownerDigest);
    if (code?.kind !== "code") return null;
    this.#operator.credentials.remove([code.id]);
    return mint(this.#operator, { ...code, id: code.parent }, browser(name));
  }

  /** The id of the credential that something minted by this one would descend from. */
  anchor(id: string | null): string | null {
    return anchorOf(this.#operator, id)?.id ?? null;
  }

  /** One session's shares; with null, the tokens and browsers. */
  credentials(subject: string, session: string | null, ownerDigest: string): Credential[] {
    return this.#listed(subject, session).filter((each) => isCurrent(each, ownerDigest));
  }

  /** Only one that `credentials` would list for the same session, and that holds no more than `by`. */
  revoke(subject: string, by: Minter, session: string | null, id: string): Promise<void> {
    const target = this.#listed(subject, session).find((each) => each.id === id);
    if (!target)
      throw new LonglineError(
        "NotFound",
        `There is no such ${session === null ? "token" : "share"}.`,
      );
    requireHeld(by, target.grants, "revoke a credential that holds it");
    return revoke(this.#operator, id);
  }

  /**
   * Makes this the object of an invited person, if it is not yet, and returns a code that signs them
   * in. It replaces any earlier invitation.
   */
  welcome(subject: string, grants: readonly Grant[]): Promise<Minted> {
    const operator = this.#operator.establish(subject);
    if (operator.store.get("dismissed")) throw noSuchPerson();
    const root = { id: subject, grants, root: null };
    if (!operator.credentials.get(subject)) {
      const rest = { name: "", session: null, parent: null, expires_at: null };
      // No token has this digest.
      operator.credentials.add(randomSecret(), {
        ...root,
        ...rest,
        kind: "person",
        created_at: operator.now(),
      });
    }
    return mint(operator, root, { kind: "code", lifetimeMs: INVITATION_MS });
  }

  /** When this person's unused invitation expires; null if they have none. */
  invitationExpiry(): number | null {
    const operator = this.#operator;
    const all = operator.exists ? operator.credentials.all() : [];
    return all.findLast((each) => isInvitation(operator, each))?.expires_at ?? null;
  }

  /** Revokes all that an invited person holds. Their sessions stay stored, where nobody can reach them. */
  dismiss(subject: string): Promise<void> {
    const operator = this.#operator.establish(subject);
    operator.store.set("dismissed", true);
    return revoke(operator, subject);
  }

  #listed(subject: string, session: string | null): Credential[] {
    const all = this.#operator.establish(subject).credentials.all();
    return all.filter(
      (each) => each.session === session && !["code", "person"].includes(each.kind),
    );
  }
}
