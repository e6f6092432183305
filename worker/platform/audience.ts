import { LonglineError } from "../../shared/errors.ts";
import { MAX_BLIND_BYTES, MAX_LAG_BYTES, MAX_SUBSCRIBERS } from "../../shared/limits.ts";
import { close, openSockets, refuse, type Socket, type SocketHost, sendText } from "./sockets.ts";
import type { Accept } from "./upgrade.ts";

/** The stored credential that a socket was opened with. Null for the owner's secret. */
export type Pass = { id: string; expires_at: number | null } | null;

/** A page in the background may ping only once a minute. */
const SILENCE_MS = 5 * 60_000;

interface Attachment {
  pass: Pass;
  /** What it has been sent, counted only where the runtime cannot say what is unread. */
  sent: number;
}

export function lagged(): LonglineError {
  const message = "This connection is too far behind. Reconnect with the last index seen.";
  return new LonglineError("Lagged", message);
}

export function withdrawn(): LonglineError {
  return new LonglineError("Unauthenticated", "This credential has been revoked or has expired.");
}

/** Sockets that only listen. One that falls behind, or whose credential ends, is dropped alone. */
export class Audience {
  readonly #host: SocketHost;
  readonly #tag: string;
  /** Reading an attachment deserializes it, which is too slow to do for every frame. */
  readonly #expiries = new WeakMap<Socket, number>();

  constructor(host: SocketHost, tag: string) {
    this.#host = host;
    this.#tag = tag;
  }

  get sockets(): Socket[] {
    return openSockets(this.#host, this.#tag);
  }

  /** `more` is kept in the socket's attachment. */
  admit(accept: Accept, pass: Pass, more: object = {}): Socket {
    if (this.sockets.length >= MAX_SUBSCRIBERS) this.#dropSilent();
    if (this.sockets.length >= MAX_SUBSCRIBERS) {
      const message = `There is a limit of ${MAX_SUBSCRIBERS} subscribers here. Close one first.`;
      throw new LonglineError("RateLimited", message);
    }
    const socket = accept(this.#tag);
    socket.serializeAttachment({ ...more, pass, sent: 0 } satisfies Attachment);
    return socket;
  }

  broadcast(frame: string): void {
    const now = this.#host.now();
    for (const socket of this.sockets) {
      if (this.#expiry(socket) <= now) refuse(socket, withdrawn());
      else if (isBehind(socket, frame.length)) refuse(socket, lagged());
      else sendText(socket, frame);
    }
  }

  /** Closes the sockets that were opened with any of these credentials. */
  revoke(ids: readonly string[]): void {
    for (const socket of this.sockets) {
      const { pass } = attachmentOf(socket);
      if (pass && ids.includes(pass.id)) refuse(socket, withdrawn());
    }
  }

  dismiss(refusal: LonglineError): void {
    for (const socket of this.sockets) refuse(socket, refusal);
  }

  /** A listener need send nothing, but one that used to ping and has long stopped is gone. */
  #dropSilent(): void {
    const longAgo = this.#host.now() - SILENCE_MS;
    for (const socket of this.sockets) {
      if ((this.#host.lastPing(socket) ?? longAgo) < longAgo) close(socket, "no heartbeat");
    }
  }

  #expiry(socket: Socket): number {
    const expiry =
      this.#expiries.get(socket) ??
      attachmentOf(socket).pass?.expires_at ??
      Number.POSITIVE_INFINITY;
    this.#expiries.set(socket, expiry);
    return expiry;
  }
}

function attachmentOf(socket: Socket): Attachment {
  return socket.deserializeAttachment() as Attachment;
}

/** `send` never blocks, so a socket that is not read would otherwise fill the object's memory. */
function isBehind(socket: Socket, adding: number): boolean {
  if (socket.bufferedAmount !== undefined) return socket.bufferedAmount > MAX_LAG_BYTES;
  const attachment = attachmentOf(socket);
  socket.serializeAttachment({ ...attachment, sent: attachment.sent + adding });
  return attachment.sent > MAX_BLIND_BYTES;
}
