import { KeyedQueue } from "../../../shared/keyed-queue.ts";
import { RECEIPT_MS } from "../../../shared/limits.ts";
import type { Database } from "../../platform/database.ts";
import { keyReused } from "../../session/decide/refusals.ts";

/** A request that may be repeated: digests of its caller's `Idempotency-Key`, and of what it asks. */
export interface Repeatable {
  key: string;
  fingerprint: string;
}

/** Records what a request made. Call it in the transaction that makes it. */
export type KeepReceipt = (made: string) => void;

/** What each request with an `Idempotency-Key` has made, by its id or name. Never a secret. */
export class Receipts {
  readonly #db: Database;
  readonly #now: () => number;
  readonly #queue = new KeyedQueue();

  constructor(db: Database, now: () => number) {
    this.#db = db;
    this.#now = now;
  }

  /** Runs `first` unless this request has made something, and then `again`. A repeat waits its turn. */
  once<Result>(
    request: Repeatable | null,
    first: (keep: KeepReceipt) => Promise<Result>,
    again: (made: string) => Promise<Result>,
  ): Promise<Result> {
    if (!request) return first(() => undefined);
    return this.#queue.run(request.key, async () => {
      const query = "SELECT fingerprint, made FROM receipts WHERE key = ? AND expires_at > ?";
      const earlier = this.#db.one<{ fingerprint: string; made: string }>(
        query,
        request.key,
        this.#now(),
      );
      if (!earlier) return first((made) => this.#keep(request, made));
      if (earlier.fingerprint !== request.fingerprint) throw keyReused();
      return again(earlier.made);
    });
  }

  #keep({ key, fingerprint }: Repeatable, made: string): void {
    const [db, now] = [this.#db, this.#now()];
    db.write(() => {
      db.run("DELETE FROM receipts WHERE expires_at <= ?", now);
      db.run("INSERT INTO receipts VALUES (?, ?, ?, ?)", key, fingerprint, made, now + RECEIPT_MS);
    });
  }
}
