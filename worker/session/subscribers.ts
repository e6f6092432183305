import { isRecord, parseJson } from "../../shared/json.ts";
import { BATCH_TARGET_BYTES, MAX_LAG_BYTES } from "../../shared/limits.ts";
import { DEFAULT_HEARTBEAT_MS, MISSED_HEARTBEATS } from "../../shared/reconnecting-socket.ts";
import type { SubscriberFrame } from "../../shared/schema/events.ts";
import type { PushNotice } from "../../shared/schema/push.ts";
import { ListenerSet, lagged } from "../platform/listener-set.ts";
import type { SocketCaller } from "../platform/socket-caller.ts";
import { refuse, type Socket, type SocketHost, send, sendText } from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import type { Transcript } from "./storage/transcript.ts";
import { take } from "./storage/transcript-log.ts";

const SUBSCRIBER_TAG = "subscriber";

export interface Subscriber extends SocketCaller {
  after?: number | undefined;
  /** Whether it could answer a permission request that it sees. */
  approves: boolean;
}

interface Looking extends Pick<Subscriber, "level" | "approves"> {
  looking_since?: number | null;
}

/** The sockets that follow a session's events. */
export class Subscribers extends ListenerSet {
  /** The presence that all of them were last told. Unknown after waking; each socket knows its own. */
  #online: boolean | undefined;
  readonly #host: SocketHost;

  constructor(host: SocketHost) {
    super(host, SUBSCRIBER_TAG);
    this.#host = host;
  }

  /** Whether somebody who can act on this news has the session in front of them, on a device that is awake. */
  isLookingAt(news: PushNotice["kind"] | undefined): boolean {
    const lately = this.#host.now() - DEFAULT_HEARTBEAT_MS * MISSED_HEARTBEATS;
    return this.sockets.some((socket) => {
      const { looking_since, approves } = socket.deserializeAttachment() as Looking;
      if (news === "approval" && !approves) return false;
      return looking_since && Math.max(looking_since, this.#host.lastPing(socket) ?? 0) > lately;
    });
  }

  /** The one thing a subscriber can say. A viewer's or a guest's looking must not silence the operator's phone. */
  receive(socket: Socket, message: string | ArrayBuffer): void {
    const frame = typeof message === "string" && message.length < 100 ? parseJson(message) : null;
    const attachment = socket.deserializeAttachment() as Looking;
    if (!isRecord(frame) || frame.type !== "looking" || attachment.level !== "operator") return;
    socket.serializeAttachment({
      ...attachment,
      looking_since: frame.looking ? this.#host.now() : null,
    });
  }

  /** Registers a socket and sends its backlog with no `await` between, so no event is missed. */
  subscribe(
    accept: Accept,
    { after, approves, ...opener }: Subscriber,
    transcript: Transcript,
    online: boolean,
  ): void {
    transcript.requireCursor(after);
    const socket = this.admit(accept, opener, { online, approves });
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
      refuse(socket, lagged());
      return;
    }
    send<SubscriberFrame>(socket, { type: "caught_up", head });
    send<SubscriberFrame>(socket, { type: "presence", online });
  }

  publish(lines: readonly string[]): void {
    if (lines.length > 0) this.broadcast(eventsFrame(lines));
  }

  tellPresence(online: boolean): void {
    if (online === this.#online) return;
    this.#online = online;
    for (const socket of this.sockets) {
      const attachment = socket.deserializeAttachment() as { online: boolean };
      if (attachment.online === online) continue;
      socket.serializeAttachment({ ...attachment, online });
      send<SubscriberFrame>(socket, { type: "presence", online });
    }
  }
}

function eventsFrame(lines: readonly string[]): string {
  return `{"type":"events","events":[${lines.join(",")}]}`;
}
