import { LonglineError } from "../../shared/errors.ts";
import {
  BATCH_TARGET_BYTES,
  MAX_BLIND_BYTES,
  MAX_LAG_BYTES,
  MAX_SUBSCRIBERS,
} from "../../shared/limits.ts";
import type { SubscriberFrame } from "../../shared/schema/events.ts";
import {
  openSockets,
  refuse,
  type Socket,
  type SocketHost,
  send,
  sendText,
} from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import type { Transcript } from "./transcript.ts";
import { take } from "./transcript-log.ts";

export const SUBSCRIBER_TAG = "subscriber";

interface Attachment {
  /** The presence it was last told. */
  online: boolean;
  /** What it has been sent, counted only where the runtime cannot say what is unread. */
  sent: number;
}

const LAGGED = new LonglineError(
  "Lagged",
  "This connection is too far behind. Reconnect with the last index seen.",
);

/** The sockets that follow a session's events. */
export class Subscribers {
  readonly #host: SocketHost;
  /** What all of them were last told. Unknown after waking. */
  #online: boolean | undefined;

  constructor(host: SocketHost) {
    this.#host = host;
  }

  get count(): number {
    return this.#sockets().length;
  }

  /** Registers a socket and sends its backlog with no `await` between, so no event is missed. */
  admit(accept: Accept, transcript: Transcript, after: number | undefined, online: boolean): void {
    transcript.requireCursor(after);
    if (this.count >= MAX_SUBSCRIBERS) {
      const message = `A session is limited to ${MAX_SUBSCRIBERS} subscribers. Close one first.`;
      throw new LonglineError("RateLimited", message);
    }
    const socket = accept(SUBSCRIBER_TAG);
    socket.serializeAttachment({ online, sent: 0 } satisfies Attachment);
    const { head } = transcript.state;
    let [cursor, sent] = [after ?? -1, 0];
    while (cursor < head && sent < MAX_LAG_BYTES) {
      const bounds = { events: Number.POSITIVE_INFINITY, length: BATCH_TARGET_BYTES };
      const { lines } = take(transcript.log.after(cursor), bounds);
      const frame = eventsFrame(lines);
      sendText(socket, frame);
      cursor += lines.length;
      sent += frame.length;
    }
    if (cursor < head) {
      refuse(socket, LAGGED);
      return;
    }
    send<SubscriberFrame>(socket, { type: "caught_up", head });
    send<SubscriberFrame>(socket, { type: "presence", online });
  }

  broadcast(lines: readonly string[]): void {
    if (lines.length === 0) return;
    const frame = eventsFrame(lines);
    for (const socket of this.#sockets()) {
      if (isBehind(socket, frame.length)) refuse(socket, LAGGED);
      else sendText(socket, frame);
    }
  }

  tellPresence(online: boolean): void {
    if (online === this.#online) return;
    this.#online = online;
    for (const socket of this.#sockets()) {
      const attachment = socket.deserializeAttachment() as Attachment;
      if (attachment.online === online) continue;
      socket.serializeAttachment({ ...attachment, online });
      send<SubscriberFrame>(socket, { type: "presence", online });
    }
  }

  dismiss(refusal: LonglineError): void {
    for (const socket of this.#sockets()) refuse(socket, refusal);
  }

  #sockets(): Socket[] {
    return openSockets(this.#host, SUBSCRIBER_TAG);
  }
}

function eventsFrame(lines: readonly string[]): string {
  return `{"type":"events","events":[${lines.join(",")}]}`;
}

/** `send` never blocks, so a subscriber that stops reading would otherwise fill the object's memory. */
function isBehind(socket: Socket, adding: number): boolean {
  if (socket.bufferedAmount !== undefined) return socket.bufferedAmount > MAX_LAG_BYTES;
  const attachment = socket.deserializeAttachment() as Attachment;
  socket.serializeAttachment({ ...attachment, sent: attachment.sent + adding });
  return attachment.sent > MAX_BLIND_BYTES;
}
