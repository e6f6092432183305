import type { SessionEvent, SubscriberFrame } from "../schema/events.ts";
import { Follow, type FollowOptions } from "./follow.ts";
import type { Transport } from "./transport.ts";

export interface SubscribeOptions extends FollowOptions {
  /** The last index already seen. Without it, events start at 0. */
  after?: number | undefined;
  /** Each event once, in order, however often the connection is replaced. */
  onEvents(events: SessionEvent[]): void;
  /** The backlog has been delivered. Called again after each reconnection. */
  onCaughtUp?(head: number): void;
  /** Whether the session's machine can be reached. */
  onPresence?(online: boolean): void;
}

export type Subscription = Follow;

/** Follows one session's events, reconnecting from the last one it delivered. */
export function subscribe(
  transport: Transport,
  path: string,
  options: SubscribeOptions,
): Subscription {
  let { after } = options;
  const receive = (frame: SubscriberFrame): void => {
    if (frame.type === "events") {
      after = frame.events.at(-1)?.index ?? after;
      options.onEvents(frame.events);
    } else if (frame.type === "caught_up") options.onCaughtUp?.(frame.head);
    else if (frame.type === "presence") options.onPresence?.(frame.online);
  };
  const source = {
    path,
    query: () => ({ after }),
    probe: () => transport.text("GET", path, { query: { after, limit: 1 } }),
    onFrame: (frame: unknown) => receive(frame as SubscriberFrame),
  };
  return new Follow(transport, source, options);
}
