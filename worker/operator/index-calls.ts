import { LonglineError } from "../../shared/errors.ts";
import type { Inventory } from "../../shared/schema/descriptor.ts";
import type { CreateSession, SessionPage, Summary } from "../../shared/schema/session.ts";
import { withdrawn } from "../platform/audience.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import type { Operator } from "./operator.ts";
import { offerKey, place } from "./placement.ts";
import { notify } from "./push-calls.ts";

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
  ): Promise<Summary> {
    const operator = this.#operator.establish(subject);
    const session_id = crypto.randomUUID();
    const placement = await place(operator, request, mayApprove, session_id);
    const first = { type: "session_created", session_id, ...placement } as const;
    const entry = await operator.session(session_id).create(subject, first);
    operator.index.add(entry);
    if (request.harness) operator.facts.set("default_harness", request.harness);
    operator.publishSession(operator.index.find(session_id));
    operator.publishInventory();
    return entry.summary;
  }

  listSessions(subject: string, before: number | undefined, limit: number): SessionPage {
    const operator = this.#operator.establish(subject);
    const found = operator.index.page(before, limit + 1);
    const page = found.slice(0, limit);
    return {
      items: page.map((indexed) => operator.listed(indexed)),
      next_cursor: found.length > limit ? String(page.at(-1)?.position) : null,
    };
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
    const { exists, index, credentials } = this.#operator;
    if (!exists || !index.find(sessionId)) return false;
    index.remove(sessionId);
    credentials.remove(
      credentials.all().flatMap(({ id, session }) => (session === sessionId ? id : [])),
    );
    this.#operator.publish({ type: "session_removed", session_id: sessionId });
    return true;
  }

  /** A session reports a change. Answers whether its runner is online. */
  async updateSession(entry: IndexEntry): Promise<boolean> {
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
    const { news, looked_at, summary } = entry;
    if (news && operator.index.takeNews(session_id, news.index) && !looked_at) {
      void notify(operator, { kind: news.kind, session_id, title: summary.title });
    }
    if (entry.epoch !== null && !operator.runners.isActive(runner))
      await operator.session(session_id).abandon();
    return operator.sockets.isOnline(runner);
  }

  /**
   * A session is taking a subscriber, and so wants word of its runner and of revoked credentials.
   * Answers whether the runner is online.
   */
  followSession(sessionId: string, credentialId: string | null): boolean {
    const { exists, index, sockets, credentials } = this.#operator;
    if (credentialId !== null && !credentials.get(credentialId)) throw withdrawn();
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
