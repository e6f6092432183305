import { LonglineError, messageOf } from "../../shared/errors.ts";
import { digestOf, OWNER_SUBJECT } from "../../shared/tokens.ts";
import { log } from "../platform/log.ts";
import type { Operator } from "./operator.ts";

/** A new secret reaches every front Worker within seconds. Until it has, some still name the old one. */
const SPREAD_MS = 60_000;

/** Secrets are known only by their digests. */
export interface SecretRecord {
  current: string;
  previous: string | null;
  changed_at: number;
  /** Replaced secrets under which a socket may still be open. */
  closing: string[];
}

/**
 * Which secret is the owner's now. An object that is running may keep the old one for minutes after
 * it is replaced, and its sockets may outlast the change. So it goes by its own secret when it wakes,
 * and from then on by what the front Worker tells it.
 */
export class OwnerSecret {
  readonly #operator: Operator;
  readonly #own: string;
  #ownDigest = "";
  #record: SecretRecord | undefined;

  constructor(operator: Operator, own: string) {
    this.#operator = operator;
    this.#own = own;
  }

  /** Whether this digest is of a secret that is no longer the owner's. Null is of none. */
  isReplaced(root: string | null): boolean {
    return Boolean(root && this.#record && root !== this.#record.current);
  }

  /** Whether the object's own secret is the present one. Until it is, nothing is erased on a Worker's word. */
  get isCertain(): boolean {
    return this.#record?.current === this.#ownDigest;
  }

  /** Takes up the object's own secret. Nothing else may run meanwhile. It never rejects. */
  wake(): Promise<void> {
    return this.#takeUpOwn().catch(logFailure);
  }

  /** Takes up the front Worker's secret. Answers whether it is in force, with the old one's sockets closed. */
  async learn(root: string): Promise<boolean> {
    if (!this.#isOwners) return true;
    // The object has come into being since it woke.
    if (!this.#record) this.#replaceWith(this.#ownDigest);
    const { previous, changed_at = 0 } = this.#record ?? {};
    if (root === previous && this.#operator.now() < changed_at + SPREAD_MS) return false;
    this.#replaceWith(root);
    return this.#closeSockets();
  }

  get #isOwners(): boolean {
    return this.#operator.exists && this.#operator.subject === OWNER_SUBJECT;
  }

  async #takeUpOwn(): Promise<void> {
    this.#ownDigest = await digestOf(this.#own);
    if (!this.#isOwners) return;
    this.#record = this.#operator.store.get("secret");
    this.#replaceWith(this.#ownDigest);
    void this.#closeSockets();
  }

  #replaceWith(current: string): void {
    const old = this.#record;
    if (old?.current === current) return;
    this.#save({
      current,
      previous: old?.current ?? null,
      changed_at: this.#operator.now(),
      closing: old ? [...old.closing, old.current].filter((each) => each !== current) : [],
    });
  }

  /** What fails stays in the record, and is tried again at the next waking or word from a Worker. */
  async #closeSockets(): Promise<boolean> {
    const record = this.#record;
    if (!record?.closing.length) return true;
    try {
      await this.#operator.closeSockets(record.closing);
      if (this.#record === record) this.#save({ ...record, closing: [] });
      return true;
    } catch (error) {
      logFailure(error);
      return false;
    }
  }

  #save(record: SecretRecord): void {
    this.#record = record;
    try {
      this.#operator.store.set("secret", record);
    } catch (error) {
      // The refusal is logged. A store that is full must not keep the old secret in force.
      if (!(error instanceof LonglineError)) throw error;
    }
  }
}

function logFailure(error: unknown): void {
  log("warn", "secret_not_applied", { reason: messageOf(error) });
}
