import { LonglineError } from "../../shared/errors.ts";
import type {
  Directory,
  EnrolRunner,
  Inventory,
  RunnerCredential,
} from "../../shared/schema/descriptor.ts";
import type { AnswerOf, InputOf } from "../../shared/schema/runner-link.ts";
import type { CreateSession, SessionPage, Summary } from "../../shared/schema/session.ts";
import { digestOf, mintToken } from "../../shared/tokens.ts";
import { withdrawn } from "../platform/audience.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import { type Minted, type Minter, mint, redeem, revoke, verify } from "./access.ts";
import type { Credential, CredentialKind } from "./credentials.ts";
import type { Operator } from "./operator.ts";
import { offerKey, place } from "./placement.ts";

/** What the Worker and the sessions can ask of an operator. A `subject` given here is verified. */
export class OperatorCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  inventory(subject: string): Inventory {
    return this.#established(subject).inventory;
  }

  verify(digest: string, ownerDigest: string): Credential | null {
    return verify(this.#operator, digest, ownerDigest);
  }

  mint(subject: string, kind: CredentialKind, by: Minter): Promise<Minted> {
    return mint(this.#established(subject), kind, by);
  }

  redeem(digest: string, ownerDigest: string): Promise<Minted> | null {
    return redeem(this.#operator, digest, ownerDigest);
  }

  /** Signing one browser out is no reason to sign out the phone that it signed in. */
  signOut(id: string): Promise<void> {
    this.#operator.credentials.disown(id);
    return revoke(this.#operator, id);
  }

  async enrolRunner(subject: string, { name, known_as }: EnrolRunner): Promise<RunnerCredential> {
    const { runners, sockets } = this.#established(subject);
    const id = known_as.find((each) => runners.knows(each)) ?? crypto.randomUUID();
    const token = mintToken("runner", { subject, runner: id });
    runners.enrol(id, name, await digestOf(token));
    sockets.dismiss(id);
    return { id, token };
  }

  knowsRunner(id: string): boolean {
    return this.#operator.exists && this.#operator.runners.knows(id);
  }

  isRunnerOnline(id: string): boolean {
    return this.#operator.sockets.isOnline(id);
  }

  /** The session is in the list by the time this returns. */
  async createSession(
    subject: string,
    request: CreateSession,
    mayApprove: boolean,
  ): Promise<Summary> {
    const operator = this.#established(subject);
    const placement = await place(operator, request, mayApprove);
    const session_id = crypto.randomUUID();
    const first = { type: "session_created", session_id, ...placement } as const;
    const entry = await operator.session(session_id).create(subject, first);
    operator.index.add(entry);
    if (request.harness) operator.facts.set("default_harness", request.harness);
    operator.publishSession(operator.index.find(session_id));
    operator.publishInventory();
    return entry.summary;
  }

  listSessions(subject: string, before: number | undefined, limit: number): SessionPage {
    const operator = this.#established(subject);
    const found = operator.index.page(before, limit + 1);
    const page = found.slice(0, limit);
    return {
      items: page.map((indexed) => operator.listed(indexed)),
      next_cursor: found.length > limit ? String(page.at(-1)?.position) : null,
    };
  }

  waitingSessions(subject: string): SessionPage {
    const operator = this.#established(subject);
    return {
      items: operator.index.waiting().map((indexed) => operator.listed(indexed)),
      next_cursor: null,
    };
  }

  markRead(sessionId: string, turns: number): void {
    const { index } = this.#operator;
    index.markRead(sessionId, turns);
    this.#operator.publishSession(index.find(sessionId));
  }

  currentSession(subject: string): string {
    const current = this.#established(subject).index.mostRecentlyUsed();
    if (current) return current.summary.session_id;
    throw new LonglineError("NotFound", "There is no assistant session. Create one first.");
  }

  /** Whether it was listed. */
  removeSession(sessionId: string): boolean {
    const { exists, index } = this.#operator;
    if (!exists || !index.find(sessionId)) return false;
    index.remove(sessionId);
    this.#operator.publish({ type: "session_removed", session_id: sessionId });
    return true;
  }

  /** A session reports a change. Answers whether its runner is online. */
  updateSession(entry: IndexEntry): boolean {
    const operator = this.#operator;
    const { session_id, runner, harness, config_options } = entry.summary;
    const before = operator.exists && operator.index.find(session_id);
    if (!before) return false;
    operator.index.update(entry);
    const after = operator.index.find(session_id);
    if (after && after.epoch !== before.epoch) operator.orderStart(after);
    if (after?.version !== before.version || after.linked !== before.linked)
      operator.publishSession(after);
    if (entry.summary.state === "live") {
      operator.facts.set(`offer/${harness}`, config_options);
      operator.facts.set(offerKey(entry.summary), config_options);
      operator.publishInventory();
    }
    return operator.sockets.isOnline(runner);
  }

  /**
   * A session is taking a subscriber, and so wants word of its runner and of revoked credentials.
   * Answers whether the runner is online.
   */
  followSession(sessionId: string, credentialId: string | null): boolean {
    const { exists, index, sockets, credentials } = this.#operator;
    if (credentialId !== null && !credentials.has(credentialId)) throw withdrawn();
    this.#operator.arrivals += 1;
    const indexed = exists && index.find(sessionId);
    if (!indexed) return false;
    try {
      index.setFollowed(sessionId, true);
    } catch (error) {
      // The refusal is logged. A store that is full must still be readable, if with staler presence.
      if (!(error instanceof LonglineError)) throw error;
    }
    return sockets.isOnline(indexed.summary.runner);
  }

  browse(subject: string, runner: string, path: string | null): Promise<Directory> {
    const { runners, sockets } = this.#established(subject);
    if (!runners.knows(runner)) throw new LonglineError("NotFound", "There is no such runner.");
    return sockets.ask(runner, "browse", { path });
  }

  checkDocument(
    runner: string,
    input: InputOf<"check_document">,
  ): Promise<AnswerOf<"check_document">> {
    return this.#operator.sockets.ask(runner, "check_document", input);
  }

  #established(subject: string): Operator {
    this.#operator.establish(subject);
    return this.#operator;
  }
}
