import type { StartOrder } from "../../shared/schema/runner-link.ts";
import type { Summary } from "../../shared/schema/session.ts";
import type { Database } from "../platform/database.ts";
import type { IndexEntry } from "../session/index-sync.ts";

export interface Indexed {
  position: number;
  summary: Summary;
  epoch: number | null;
  linked: boolean;
  followed: boolean;
  version: number;
  turns_read: number;
}

type Row = Omit<Indexed, "summary" | "linked" | "followed"> & {
  summary: string;
  linked: number;
  followed: number;
};

const SELECT =
  "SELECT position, summary, epoch, linked, followed, version, turns_read FROM sessions";
/** Spelled as in the partial index, so that SQLite uses it. */
const ACTIVE = "(epoch IS NOT NULL OR followed)";

/** The list of an operator's sessions, each as it last reported itself. */
export class SessionIndex {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ summary, version, used_at }: IndexEntry): void {
    this.#db.write(() =>
      this.#db.run(
        "INSERT INTO sessions (session_id, runner, version, summary, used_at) VALUES (?, ?, ?, ?, ?)",
        ...[summary.session_id, summary.runner, version, JSON.stringify(summary), used_at],
      ),
    );
  }

  /** It never inserts, so a late update cannot put a deleted session back. */
  update({ summary, version, used_at, epoch, linked }: IndexEntry): void {
    const current = summary.state === "ended" ? null : used_at;
    this.#db.write(() =>
      this.#db.run(
        `UPDATE sessions SET version = ?2, linked = ?3, summary = ?4, used_at = ?5, epoch = ?6
         WHERE session_id = ?1 AND (version < ?2 OR (version = ?2 AND linked != ?3))`,
        ...[summary.session_id, version, Number(linked), JSON.stringify(summary), current, epoch],
      ),
    );
  }

  setFollowed(sessionId: string, followed: boolean): void {
    const query = "UPDATE sessions SET followed = ?2 WHERE session_id = ?1 AND followed != ?2";
    this.#db.write(() => this.#db.run(query, sessionId, Number(followed)));
  }

  /** Whether this event is news: later than any that was before. It is not, the next time. */
  takeNews(sessionId: string, index: number): boolean {
    const query =
      "UPDATE sessions SET notified = ?2 WHERE session_id = ?1 AND notified < ?2 RETURNING 1";
    return this.#db.write(() => this.#db.one(query, sessionId, index)) !== undefined;
  }

  markRead(sessionId: string, turns: number): void {
    const query = "UPDATE sessions SET turns_read = ?2 WHERE session_id = ?1 AND turns_read < ?2";
    this.#db.write(() => this.#db.run(query, sessionId, turns));
  }

  remove(sessionId: string): void {
    this.#db.write(() => this.#db.run("DELETE FROM sessions WHERE session_id = ?", sessionId));
  }

  find(sessionId: string): Indexed | undefined {
    return this.#select("WHERE session_id = ?", sessionId)[0];
  }

  /** Newest first, from just below `before`. */
  page(before: number | undefined, limit: number): Indexed[] {
    const below = before ?? Number.MAX_SAFE_INTEGER;
    return this.#select("WHERE position < ? ORDER BY position DESC LIMIT ?", below, limit);
  }

  mostRecentlyUsed(): Indexed | undefined {
    return this.#select(
      "WHERE used_at IS NOT NULL ORDER BY used_at DESC, position DESC LIMIT 1",
    )[0];
  }

  /** The sessions that want an agent on this runner, or have subscribers. */
  activeOn(runner: string): Indexed[] {
    return this.#select(`WHERE runner = ? AND ${ACTIVE}`, runner);
  }

  followed(): Indexed[] {
    return this.#select(`WHERE ${ACTIVE}`).filter(({ followed }) => followed);
  }

  /** The sessions that are waiting for a person, newest first. */
  waiting(): Indexed[] {
    return this.#select(`WHERE ${ACTIVE}`)
      .filter(({ summary }) => summary.pending_permissions > 0)
      .sort((a, b) => b.position - a.position);
  }

  #select(clauses: string, ...values: (string | number)[]): Indexed[] {
    return this.#db.all<Row>(`${SELECT} ${clauses}`, ...values).map((row) => ({
      ...row,
      summary: JSON.parse(row.summary),
      linked: row.linked === 1,
      followed: row.followed === 1,
    }));
  }
}

export function startOrderOf({ summary, epoch }: Indexed): StartOrder | null {
  const { session_id, harness, account, workdir } = summary;
  return epoch === null ? null : { session_id, epoch, harness, account, workdir };
}
