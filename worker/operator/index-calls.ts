import { LonglineError } from "../../shared/errors.ts";
import type { Inventory } from "../../shared/schema/descriptor.ts";
import type {
  CreateSession,
  SessionFilter,
  SessionPage,
  Summary,
} from "../../shared/schema/session.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import type { Digest } from "../session/search-batch.ts";
import { requireStillGood } from "./access.ts";
import type { Actor } from "./activity-log.ts";
import type { Operator } from "./operator.ts";
import { offerKey, place, unplace } from "./placement.ts";
import { notify } from "./push-calls.ts";
import { releaseSession } from "./release.ts";

/** What the Worker and the sessions can ask about an operator's sessions. A `subject` given here is verified. */
export class IndexCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  inventory(subject: string): Inventory {
    return this.#operator.establish(subject).inventory;
  }

  /** The session is in the list by the time this returns. */
  async createSession(
    subject: string,
    request: CreateSession,
    mayApprove: boolean,
    by: Actor,
  ): Promise<Summary> {
    const operator = this.#operator.establish(subject);
    const session_id = crypto.randomUUID();
    const placement = await place(operator, request, mayApprove, session_id);
    const first = { type: "session_created", session_id, ...placement } as const;
    try {
      const entry = await operator.session(session_id).create(subject, first);
      operator.enlist(entry);
      operator.activity.note("started", session_id, by);
      if (request.harness) operator.store.set("default_harness", request.harness);
      operator.publishInventory();
      return entry.summary;
    } catch (error) {
      await unplace(operator, placement, session_id);
      throw error;
    }
  }

  listSessions(
    subject: string,
    filter: SessionFilter,
    before: number | undefined,
    limit: number,
  ): SessionPage {
    const operator = this.#operator.establish(subject);
    const found = operator.index.page(filter, before, limit + 1);
    const page = found.slice(0, limit);
    return {
      items: page.map((indexed) => operator.listed(indexed)),
      next_cursor: found.length > limit ? String(page.at(-1)?.position) : null,
    };
  }

  listsSession(sessionId: string): boolean {
    return this.#operator.exists && this.#operator.index.find(sessionId) !== undefined;
  }

  waitingSessions(subject: string): SessionPage {
    const operator = this.#operator.establish(subject);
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
    const current = this.#operator.establish(subject).index.mostRecentlyUsed();
    if (current) return current.summary.session_id;
    throw new LonglineError("NotFound", "There is no assistant session. Create one first.");
  }

  /** Whether it was listed. */
  removeSession(sessionId: string): boolean {
    const { exists, db, index, search, activity, credentials } = this.#operator;
    const indexed = exists && index.find(sessionId);
    if (!indexed) return false;
    db.write(() => {
      index.remove(sessionId);
      search.remove(indexed.position);
      activity.remove(sessionId);
    });
    releaseSession(this.#operator, indexed.summary, "deleted");
    credentials.remove(
      credentials.all().flatMap(({ id, session }) => (session === sessionId ? id : [])),
    );
    this.#operator.publish({ type: "session_removed", session_id: sessionId });
    return true;
  }

  /** A session reports a change, and learns where its next digest begins: nowhere, if it is not listed. */
  async updateSession(
    entry: IndexEntry,
  ): Promise<{ runner_online: boolean; digested: number | null }> {
    const operator = this.#operator;
    const { session_id, runner, harness, config_options } = entry.summary;
    const before = operator.exists && operator.index.find(session_id);
    if (!before) return { runner_online: false, digested: null };
    const [after, isNews] = operator.db.write(() => {
      const isNews = operator.index.update(entry);
      const updated = operator.index.find(session_id);
      const title = updated?.summary.title;
      const indexed = before.digested >= 0 && title === before.summary.title;
      if (title && !indexed) operator.search.setTitle(before.position, title);
      return [updated, isNews] as const;
    });
    const { news, looked_at, summary } = entry;
    if (news && isNews && !looked_at) {
      void notify(operator, { kind: news.kind, session_id, title: summary.title });
    }
    if (after?.summary.state === "ended" && before.summary.state !== "ended")
      releaseSession(operator, after.summary, "ended");
    if (after && after.epoch !== before.epoch) operator.orderStart(after);
    if (after?.version !== before.version || after.linked !== before.linked)
      operator.publishSession(after);
    if (entry.summary.state === "live") {
      operator.store.set(`offer/${harness}`, config_options);
      operator.store.set(offerKey(entry.summary), config_options);
      operator.publishInventory();
    }
    if (entry.epoch !== null && !operator.runners.isActive(runner))
      await operator.session(session_id).abandon();
    return { runner_online: operator.sockets.isOnline(runner), digested: before.digested };
  }

  /** A digest is taken in once: one that does not begin where the last ended is a repeat. */
  addDigest(sessionId: string, { after, through, passages, spending }: Digest): void {
    const { db, index, search, usage } = this.#operator;
    const indexed = index.find(sessionId);
    if (indexed?.digested !== after) return;
    db.write(() => {
      for (const passage of passages) search.add(indexed.position, passage);
      index.setDigested(
        sessionId,
        through,
        usage.add(indexed.summary.harness, spending, indexed.spent),
      );
    });
  }

  /**
   * A session is taking a subscriber, and so wants word of its runner and of revoked credentials.
   * Answers whether the runner is online.
   */
  async followSession(
    sessionId: string,
    credentialId: string | null,
    root: string | null,
  ): Promise<boolean> {
    if (root) await this.#operator.secret.learn(root);
    const { exists, index, sockets } = this.#operator;
    requireStillGood(this.#operator, credentialId, root);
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
}
