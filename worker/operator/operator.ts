import type { UpdateFrame } from "../../shared/schema/descriptor.ts";
import { OWNER_SUBJECT } from "../../shared/tokens.ts";
import type { Storage } from "../platform/database.ts";
import { Database } from "../platform/database.ts";
import { KeyValueStore } from "../platform/key-value-store.ts";
import { ListenerSet } from "../platform/listener-set.ts";
import type { Remote } from "../platform/rpc.ts";
import type { SocketCaller } from "../platform/socket-caller.ts";
import type { SocketHost } from "../platform/sockets.ts";
import { send } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import type { SessionCalls } from "../session/session-calls.ts";
import { Access } from "./access/access.ts";
import { Pairings } from "./access/pairings.ts";
import { People } from "./access/people.ts";
import { Revoker } from "./access/revoker.ts";
import { CallClient } from "./machines/call-client.ts";
import { Forwarder } from "./machines/forwarder.ts";
import { InventoryFeed } from "./machines/inventory.ts";
import type { RunnerTicket } from "./machines/machines.ts";
import { Machines } from "./machines/machines.ts";
import { RunnerRegistry } from "./machines/runner-registry.ts";
import { RunnerSockets } from "./machines/runner-sockets.ts";
import { Terminals } from "./machines/terminals.ts";
import { Devices } from "./push/devices.ts";
import { Push } from "./push/push.ts";
import { ActivityLog } from "./search/activity-log.ts";
import { SearchIndex } from "./search/search-index.ts";
import { UsageLedger } from "./search/usage-ledger.ts";
import { Origins } from "./sessions/origins.ts";
import { Placer } from "./sessions/placement.ts";
import { RunnerLink } from "./sessions/runner-link.ts";
import { SessionCreator } from "./sessions/session-creator.ts";
import { SessionEraser } from "./sessions/session-eraser.ts";
import { SessionList } from "./sessions/session-list.ts";
import { SessionReports } from "./sessions/session-reports.ts";
import { Worktrees } from "./sessions/worktrees.ts";
import { Cleanups } from "./store/cleanups.ts";
import { Credentials } from "./store/credentials.ts";
import { OwnerSecret, requireStillGood } from "./store/owner-secret.ts";
import { Receipts } from "./store/receipts.ts";
import { OPERATOR_MIGRATIONS } from "./store/schema.ts";
import { SessionIndex } from "./store/session-index.ts";
import type { SessionStubs } from "./store/session-stubs.ts";

export interface OperatorHost extends SocketHost {
  storage: Storage;
  setAlarm(at: number): void;
  session(subject: string, sessionId: string): Remote<SessionCalls>;
  operator(subject: string): Remote<Operator>;
}

/** One person's services. The Worker and the sessions call them by these names. */
export interface Operator {
  access: Access;
  revoker: Revoker;
  people: People;
  pairings: Pairings;
  push: Push;
  machines: Machines;
  forwarder: Forwarder;
  inventory: InventoryFeed;
  terminals: Terminals;
  link: RunnerLink;
  list: SessionList;
  creator: SessionCreator;
  eraser: SessionEraser;
  worktrees: Worktrees;
  reports: SessionReports;
  search: SearchIndex;
  usage: UsageLedger;
  activity: ActivityLog;
  /** Accepts or refuses a socket. */
  admit(ticket: OperatorTicket, accept: Accept): void | Promise<void>;
}

export type OperatorTicket = { subject: string } & (
  | RunnerTicket
  | ({ role: "terminal"; session_id: string } & SocketCaller)
  | ({ role: "watcher" } & SocketCaller)
);

/** Opens the store, and gives each service those that it uses. `named` is the subject of a new store. */
export function openOperator(host: OperatorHost, ownerDigest: string, named: string): Operator {
  const { now } = host;
  const db = new Database(host.storage, OPERATOR_MIGRATIONS);
  const values = new KeyValueStore<{ subject: string }>(db);
  if (!db.open()) db.create(() => values.set("subject", named));
  const subject = values.get("subject") ?? named;
  const session: SessionStubs = (id) => host.session(subject, id);

  const index = new SessionIndex(db);
  const credentials = new Credentials(db, now);
  const secret = new OwnerSecret(db, now, subject === OWNER_SUBJECT ? ownerDigest : null);
  const receipts = new Receipts(db, now);
  const cleanups = new Cleanups(db, (ms) => host.setAlarm(now() + ms));
  const [search, usage, activity] = [
    new SearchIndex(db),
    new UsageLedger(db),
    new ActivityLog(db, now),
  ];
  const watchers = new ListenerSet(host, "watcher");
  const push = new Push(db, new Devices({ db, credentials, secret }));

  const runners = new RunnerRegistry(db, now);
  const sockets = new RunnerSockets(host, (runner) => void link.disconnected(runner));
  const calls = new CallClient(sockets);
  const terminals = new Terminals(host, sockets);
  const inventory = new InventoryFeed(db, runners, sockets, watchers);
  const forwarder = new Forwarder({ runners, calls, index, receipts });
  // Each service's own type says which of these it uses.
  const shared = {
    ...{
      subject,
      db,
      session,
      index,
      credentials,
      secret,
      receipts,
      cleanups,
      search,
      usage,
      activity,
    },
    ...{ watchers, push, runners, sockets, calls, terminals, inventory, forwarder },
  };
  const machines = new Machines(shared);

  const list = new SessionList(shared);
  const link = new RunnerLink({ ...shared, list, onConnected: () => void eraser.sweep() });
  const worktrees = new Worktrees({
    ...shared,
    finishRemovalsOn: (runner) => eraser.sweep(runner),
  });
  const origins = new Origins({ ...shared, placer: new Placer({ ...shared, worktrees }) });
  const eraser: SessionEraser = new SessionEraser({ ...shared, list, link, worktrees });
  const creator = new SessionCreator({ ...shared, list, origins, eraser });
  const reports = new SessionReports({ ...shared, list, link });

  const revokeInvitedBy = (ids: string[]): Promise<void> =>
    host.operator(OWNER_SUBJECT).people.revokeInvitedBy(ids);
  const revoker = new Revoker({ ...shared, machines, revokeInvitedBy });
  const access = new Access({ ...shared, revoker });
  const people = new People(db, receipts, (person) => host.operator(person).access);
  const pairings = new Pairings(db, secret, host.operator);
  void revoker.learnSecret(null);

  function admit(ticket: OperatorTicket, accept: Accept): void | Promise<void> {
    if (ticket.role === "runner") return machines.admit(ticket, accept);
    requireStillGood(credentials, secret, ticket);
    if (ticket.role === "terminal") {
      const { runner, session_id } = forwarder.openSession(ticket.session_id);
      return terminals.admit(accept, ticket, runner, session_id);
    }
    const socket = watchers.admit(accept, ticket);
    send<UpdateFrame>(socket, { type: "inventory", inventory: inventory.describe() });
    send<UpdateFrame>(socket, { type: "ready" });
  }

  return {
    ...{ access, revoker, people, pairings, push, machines, forwarder, inventory, terminals, link },
    ...{ list, creator, eraser, worktrees, reports, search, usage, activity, admit },
  };
}
