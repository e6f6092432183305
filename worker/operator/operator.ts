import { messageOf } from "../../shared/errors.ts";
import type { Summary } from "../../shared/schema/session.ts";
import { Database, type Storage } from "../platform/database.ts";
import { Facts } from "../platform/facts.ts";
import { log } from "../platform/log.ts";
import type { Remote } from "../platform/rpc.ts";
import type { SocketHost } from "../platform/sockets.ts";
import type { SessionCalls } from "../session/session-calls.ts";
import { asSeen } from "../session/summary.ts";
import { RunnerRegistry } from "./runner-registry.ts";
import { RunnerSockets } from "./runner-sockets.ts";
import { OPERATOR_MIGRATIONS, type OperatorFacts } from "./schema.ts";
import { type Indexed, SessionIndex, startOrderOf } from "./session-index.ts";

export interface OperatorHost extends SocketHost {
  storage: Storage;
  session(subject: string, sessionId: string): Remote<SessionCalls>;
}

/** One operator, awake: their sessions' index, their runners and their settings. */
export class Operator {
  readonly facts: OperatorFacts;
  readonly index: SessionIndex;
  readonly runners: RunnerRegistry;
  readonly sockets: RunnerSockets;
  readonly #host: OperatorHost;
  readonly #db: Database;
  #exists = false;

  constructor(host: OperatorHost) {
    this.#host = host;
    this.#db = new Database(host.storage, OPERATOR_MIGRATIONS);
    this.facts = new Facts(this.#db);
    this.index = new SessionIndex(this.#db);
    this.runners = new RunnerRegistry(this.#db);
    this.sockets = new RunnerSockets(host);
  }

  /** Any token can name any subject, so nothing is written until one has been verified. */
  get exists(): boolean {
    this.#exists ||= this.#db.open();
    return this.#exists;
  }

  /** Call it only for an authenticated subject. */
  establish(subject: string): void {
    if (!this.exists) this.#db.create(() => this.facts.set("subject", subject));
  }

  session(sessionId: string): Remote<SessionCalls> {
    return this.#host.session(this.facts.get("subject") ?? "", sessionId);
  }

  /**
   * A listed summary. A session watches its own link only while it has work, so an idle one is
   * also judged by its runner.
   */
  seen({ summary, linked }: Indexed): Summary {
    const runnerOnline = this.sockets.isOnline(summary.runner);
    if (summary.state !== "live") return asSeen(summary, linked || runnerOnline);
    return asSeen(summary, linked && (runnerOnline || summary.activity !== "idle"));
  }

  orderStart(indexed: Indexed): void {
    const order = startOrderOf(indexed);
    if (order) this.sockets.tell(indexed.summary.runner, { type: "start", order });
  }

  /** Tells the sessions that care that a runner has come or gone. */
  async announceRunner(runner: string): Promise<void> {
    const online = this.sockets.isOnline(runner);
    const telling = this.index
      .activeOn(runner)
      .map(async ({ summary: { session_id }, followed }) => {
        try {
          const wanted = await this.session(session_id).runnerChanged(online);
          if (followed && !wanted) this.index.setFollowed(session_id, false);
        } catch (error) {
          log("warn", "presence_not_delivered", { session_id, reason: messageOf(error) });
        }
      });
    await Promise.all(telling);
  }
}
