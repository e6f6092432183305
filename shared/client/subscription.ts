import { LonglineError } from "../errors.ts";
import { Line } from "../line.ts";
import type { SessionEvent, SubscriberFrame } from "../schema/events.ts";
import type { Transport } from "./transport.ts";

export interface SubscribeOptions {
  /** The last index already seen. Without it, events start at 0. */
  after?: number | undefined;
  /** Each event once, in order, however often the connection is replaced. */
  onEvents(events: SessionEvent[]): void;
  /** The backlog has been delivered. Called again after each reconnection. */
  onCaughtUp?(head: number): void;
  /** Whether the session's machine can be reached. */
  onPresence?(online: boolean): void;
  /** Whether the server can be reached. */
  onConnection?(connected: boolean): void;
  /** The subscription is over: the session is gone, or the credential no longer works. */
  onError?(error: LonglineError): void;
  heartbeatMs?: number | undefined;
}

/** Whether asking again could ever give another answer. */
export function isFinal(error: unknown): error is LonglineError {
  return error instanceof LonglineError && error.status < 429;
}

/** Follows one session's events, reconnecting from its cursor by itself. */
export class Subscription {
  readonly #options: SubscribeOptions;
  readonly #line: Line;
  readonly #probe: () => Promise<unknown>;
  #cursor: number | undefined;
  #connected: boolean | null = null;
  #closed = false;

  constructor(transport: Transport, path: string, options: SubscribeOptions) {
    this.#options = options;
    this.#cursor = options.after;
    this.#probe = () => transport.text("GET", path, { query: { after: this.#cursor, limit: 1 } });
    this.#line = new Line({
      dial: (events) => transport.socket(path, { after: this.#cursor }, events),
      onOpen: () => this.#setConnected(true),
      onFrame: (frame) => this.#receive(frame as SubscriberFrame),
      onDown: (cause) => this.#lost(cause),
      heartbeatMs: options.heartbeatMs,
    });
  }

  /** The index of the last event delivered. */
  get cursor(): number | undefined {
    return this.#cursor;
  }

  /** Replaces the socket now. Call it when the device wakes, since the old one may be dead. */
  reconnect(): void {
    this.#line.redial();
  }

  close(): void {
    this.#closed = true;
    this.#line.stop();
  }

  #receive(frame: SubscriberFrame): void {
    if (frame.type === "events") {
      this.#cursor = frame.events.at(-1)?.index ?? this.#cursor;
      this.#options.onEvents(frame.events);
    } else if (frame.type === "caught_up") this.#options.onCaughtUp?.(frame.head);
    else if (frame.type === "presence") this.#options.onPresence?.(frame.online);
  }

  #lost(cause: Error | undefined): void {
    if (cause instanceof LonglineError && cause.type === "Lagged") return;
    const neverOpened = !this.#connected;
    this.#endIfFinal(cause);
    this.#setConnected(false);
    // A browser is not told why an upgrade was refused. The same request without it is.
    if (!cause && neverOpened) this.#probe().catch((error) => this.#endIfFinal(error));
  }

  #endIfFinal(error: unknown): void {
    if (this.#closed || !isFinal(error)) return;
    this.close();
    this.#options.onError?.(error);
  }

  #setConnected(connected: boolean): void {
    if (this.#closed || this.#connected === connected) return;
    this.#connected = connected;
    this.#options.onConnection?.(connected);
  }
}
