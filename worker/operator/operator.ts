import { LonglineError, messageOf } from "../../shared/errors.ts";
import type { Inventory, UpdateFrame } from "../../shared/schema/descriptor.ts";
import type { ListedSession } from "../../shared/schema/session.ts";
import { OWNER_SUBJECT } from "../../shared/tokens.ts";
import { Database, type Storage } from "../platform/database.ts";
import { KeyValueStore } from "../platform/key-value-store.ts";
import { ListenerSet } from "../platform/listener-set.ts";
import { log } from "../platform/log.ts";
import type { Remote } from "../platform/rpc.ts";
import type { SocketHost } from "../platform/sockets.ts";
import type { CopyCalls } from "../session/copy-calls.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import type { SessionCalls } from "../session/session-calls.ts";
import { asSeen } from "../session/summary.ts";
import { ActivityLog } from "./activity-log.ts";
import { Credentials } from "./credentials.ts";
import { describeHarnesses, describeRunners } from "./harness-list.ts";
import type { OperatorCalls } from "./operator-calls.ts";
import { OwnerSecret } from "./owner-secret.ts";
import { noSuchRunner, RunnerRegistry } from "./runner-registry.ts";
import { RunnerSockets } from "./runner-sockets.ts";
import { OPERATOR_MIGRATIONS, type OperatorValues } from "./schema.ts";
import { SearchIndex } from "./search-index.ts";
import { type Indexed, SessionIndex, startOrderOf } from "./session-index.ts";
import { UsageLedger } from "./usage-ledger.ts";

export interface OperatorHost extends SocketHost {
  storage: Storage;
  session(subject: string, sessionId: string): Remote<SessionCalls & CopyCalls>;
  operator(subject: string): Remote<OperatorCalls>;
  ownerSecret: string;
}

/** One operator, awake: their sessions' index, their runners and their settings. */
export class Operator {
  readonly db: Database;
  readonly store: OperatorValues;
  readonly index: SessionIndex;
  readonly search: SearchIndex;
  readonly usage: UsageLedger;
  readonly activity: ActivityLog;
  readonly runners: RunnerRegistry;
  readonly sockets: RunnerSockets;
  readonly credentials: Credentials;
  readonly secret: OwnerSecret;
  /** The sockets that follow the list. */
  readonly watchers: ListenerSet;
  /** Counts subscribers as they arrive, so that a stale "nobody is following" is not believed. */
  arrivals = 0;
  readonly #host: OperatorHost;
  #exists = false;
  #publishedInventory = "";

  constructor(host: OperatorHost) {
    this.#host = host;
    this.db = new Database(host.storage, OPERATOR_MIGRATIONS);
    this.store = new KeyValueStore(this.db);
    this.index = new SessionIndex(this.db);
    this.search = new SearchIndex(this.db);
    this.usage = new UsageLedger(this.db);
    this.activity = new ActivityLog(this.db, host.now);
    this.runners = new RunnerRegistry(this.db, host.now);
    this.sockets = new RunnerSockets(host, (runner) => void this.announceRunner(runner));
    this.credentials = new Credentials(this.db, host.now);
    this.secret = new OwnerSecret(this, host.ownerSecret);
    this.watchers = new ListenerSet(host, "watcher");
  }

  /** Any token can name any subject, so nothing is written until one has been verified. */
  get exists(): boolean {
    this.#exists ||= this.db.open();
    return this.#exists;
  }

  /** Call it only for an authenticated subject. */
  establish(subject: string): this {
    if (!this.exists) this.db.create(() => this.store.set("subject", subject));
    return this;
  }

  /** Refuses a runner that is not this operator's, or that has been revoked. */
  withRunner(id: string): this {
    if (this.runners.isActive(id)) return this;
    throw noSuchRunner();
  }

  get subject(): string {
    return this.store.get("subject") ?? "";
  }

  get inventory(): Inventory {
    return {
      default_harness: this.store.get("default_harness") ?? null,
      harnesses: describeHarnesses(this),
      runners: describeRunners(this),
    };
  }

  /** The owner's object, which knows the server's people. */
  get directory(): Remote<OperatorCalls> {
    return this.other(OWNER_SUBJECT);
  }

  other(subject: string): Remote<OperatorCalls> {
    return this.#host.operator(subject);
  }

  now(): number {
    return this.#host.now();
  }

  session(sessionId: string): Remote<SessionCalls & CopyCalls> {
    return this.#host.session(this.subject, sessionId);
  }

  /** Puts a session that has just been made in the list. */
  enlist(entry: IndexEntry): void {
    const { session_id, title } = entry.summary;
    this.db.write(() => {
      this.index.add(entry);
      const position = this.index.find(session_id)?.position;
      if (position && title) this.search.setTitle(position, title);
    });
    this.publishSession(this.index.find(session_id));
  }

  /** A session watches its own link only while it has work, so an idle one is also judged by its runner. */
  listed({ summary, linked, version, turns_read }: Indexed): ListedSession {
    const runnerOnline = this.sockets.isOnline(summary.runner);
    const reachable =
      summary.state === "live"
        ? linked && (runnerOnline || summary.activity !== "idle")
        : linked || runnerOnline;
    return { ...asSeen(summary, reachable), version, unread: summary.turns_ended > turns_read };
  }

  publish(frame: UpdateFrame): void {
    this.watchers.broadcast(JSON.stringify(frame));
  }

  publishSession(indexed: Indexed | undefined): void {
    if (indexed) this.publish({ type: "session", session: this.listed(indexed) });
  }

  /** Tells the watchers of runners and harnesses, if anything about them has changed. */
  publishInventory(): void {
    const watched = this.watchers.sockets.length > 0;
    const frame = watched
      ? JSON.stringify({ type: "inventory", inventory: this.inventory } satisfies UpdateFrame)
      : "";
    if (frame !== this.#publishedInventory) this.watchers.broadcast(frame);
    this.#publishedInventory = frame;
  }

  /** Closes every socket that was opened with one of these credentials, or under one of these secrets. */
  async closeSockets(revoked: string[]): Promise<void> {
    this.watchers.revoke(revoked);
    this.sockets.terminals.revoke(revoked);
    await Promise.all(
      this.index.followed().map(({ summary }) => this.session(summary.session_id).revoke(revoked)),
    );
  }

  /** It does not wait for the machine. A session that is at rest ends when it is next prompted. */
  async revokeRunner(id: string): Promise<void> {
    this.runners.revoke(id);
    this.sockets.dismiss(
      id,
      new LonglineError("Unauthenticated", "This machine has been revoked."),
    );
    this.publishInventory();
    await Promise.all(
      this.index.activeOn(id).map(({ summary }) => this.session(summary.session_id).abandon()),
    );
  }

  orderStart(indexed: Indexed): void {
    const order = startOrderOf(indexed);
    if (order) this.sockets.tell(indexed.summary.runner, { type: "start", order });
  }

  /** Tells the watchers, and the sessions that care, that a runner has come or gone. Never rejects. */
  async announceRunner(runner: string): Promise<void> {
    const online = this.sockets.isOnline(runner);
    const active = this.index.activeOn(runner);
    this.publishInventory();
    for (const indexed of active) this.publishSession(indexed);
    await Promise.all(active.map((indexed) => this.#tellPresence(indexed, online)));
  }

  async #tellPresence(
    { summary: { session_id }, followed }: Indexed,
    online: boolean,
  ): Promise<void> {
    const arrivals = this.arrivals;
    try {
      const wanted = await this.session(session_id).runnerChanged(online);
      if (followed && !wanted && arrivals === this.arrivals)
        this.index.setFollowed(session_id, false);
    } catch (error) {
      log("warn", "presence_not_delivered", { session_id, reason: messageOf(error) });
    }
  }
}
