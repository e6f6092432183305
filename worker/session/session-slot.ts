import type { BodyOf } from "../../shared/schema/events.ts";
import { isOpen, refuseFrame, type Socket } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import { receiveFromKeeper } from "./keeper-frames.ts";
import { fenced } from "./keeper-socket.ts";
import { noSuchSession } from "./refusals.ts";
import { Session, type SessionHost } from "./session.ts";

export type SessionTicket =
  { role: "subscriber"; after?: number | undefined } | { role: "keeper"; digest: string };

/**
 * The session that a Durable Object holds, if it holds one. Every way of waking comes through
 * here, and only `create` writes to an object that is empty.
 */
export class SessionSlot {
  readonly #host: SessionHost;
  #session: Session | null = null;

  constructor(host: SessionHost) {
    this.#host = host;
  }

  find(): Session | null {
    this.#session ??= Session.open(this.#host);
    return this.#session;
  }

  require(): Session {
    const session = this.find();
    if (!session) throw noSuchSession();
    return session;
  }

  create(subject: string, first: BodyOf<"session_created">): Session {
    this.#session = this.find() ?? Session.create(this.#host, subject, first);
    return this.#session;
  }

  async erase(): Promise<boolean> {
    const session = this.find();
    if (!session) return false;
    await session.erase();
    this.#session = null;
    session.subscribers.dismiss(noSuchSession());
    return true;
  }

  async admit(ticket: SessionTicket, accept: Accept): Promise<void> {
    if (ticket.role === "keeper") this.#admitKeeper(ticket.digest, accept);
    else await this.#admitSubscriber(ticket.after, accept);
  }

  async receive(socket: Socket, message: string | ArrayBuffer): Promise<void> {
    // Frames can still arrive on a socket that has been replaced or fenced.
    if (!isOpen(socket)) return;
    try {
      const session = this.find();
      if (!session) throw fenced();
      await receiveFromKeeper(session, socket, message);
    } catch (error) {
      refuseFrame(socket, error, { session_id: this.#session?.state.session_id ?? "" });
      this.#session?.changed();
    }
  }

  #admitKeeper(digest: string, accept: Accept): void {
    const session = this.find();
    const claimed = session?.facts.get("keeper");
    if (claimed?.digest !== digest || claimed.epoch !== session?.state.epoch?.number)
      throw fenced();
    session.keeper.admit(accept, claimed.epoch);
  }

  async #admitSubscriber(after: number | undefined, accept: Accept): Promise<void> {
    const { operator, state } = this.require();
    const runnerOnline = await operator.followRunner(state.session_id);
    const session = this.require();
    session.setRunnerOnline(runnerOnline);
    session.subscribers.admit(accept, session.transcript, after, session.online === true);
    session.changed();
  }
}
