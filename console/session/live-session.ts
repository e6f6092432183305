import { createStore, type StoreApi } from "zustand";
import {
  type Conversation,
  EMPTY_CONVERSATION,
  type EventPage,
  type EventType,
  foldConversation,
  type SessionEvent,
  type SharedContext,
  type Summary,
} from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import { SHARED_SESSION } from "../app/paths.ts";
import { onVisibilityChange, onWake } from "../app/waking.ts";
import { reportUnlessOffline, useOverview } from "../sessions/overview.ts";
import { newestEvents, PAGE_EVENTS } from "./history.ts";
import { keepLatest } from "./latest.ts";

export interface SessionView {
  summary: Summary;
  conversation: Conversation;
  /** The index of the oldest event held. Above 0, there is more to load. */
  oldest: number;
  /** Null until it has been read. */
  shared: SharedContext | null;
  machineOnline: boolean;
  /** Set once the session can no longer be followed. */
  lost: string | null;
}

const CHANGES_SUMMARY = new Set<EventType>([
  "state",
  "request",
  "turn_completed",
  "turn_failed",
  "title",
  "policy_changed",
  "available_commands",
  "config_options",
  "config_requested",
]);

function changesContext(event: SessionEvent): boolean {
  if (event.type === "request") return event.context !== null;
  if (event.type === "turn_dispatched") return event.context_index !== null;
  return event.type === "context_shared" || event.type === "document_edit";
}

/** An open session: its newest events, folded for reading, and kept current. */
export class LiveSession {
  readonly id: string;
  readonly view: StoreApi<SessionView>;
  /** Every event held, since a page of earlier ones means folding them all again. */
  #events: SessionEvent[];
  #loadingEarlier = false;

  static async open(id: string): Promise<LiveSession> {
    const summary = await client.get(id);
    return new LiveSession(summary, await newestEvents(client, summary));
  }

  private constructor(summary: Summary, { events }: EventPage) {
    this.id = summary.session_id;
    this.#events = events;
    this.view = createStore<SessionView>(() => ({
      summary,
      ...this.#folded(),
      shared: null,
      machineOnline: summary.activity !== null,
      lost: null,
    }));
  }

  readonly refreshContext: () => Promise<void> = keepLatest(async () => {
    // A share link reaches the transcript alone.
    if (SHARED_SESSION === null) this.view.setState({ shared: await client.context(this.id) });
  });

  readonly #refreshSummary = keepLatest(async () => {
    this.view.setState({ summary: await client.get(this.id) });
  });

  /** Returns the function that stops following. */
  follow(): () => void {
    // A replay is held back until it is whole, so that what has finished never shows as running.
    let replay: SessionEvent[] | null = [];
    const subscription = client.subscribe(this.id, {
      after: this.#events.at(-1)?.index,
      looking: !document.hidden,
      onEvents: (events) => {
        if (replay) replay = replay.concat(events);
        else this.#append(events);
      },
      onCaughtUp: () => {
        this.#append(replay ?? []);
        replay = null;
        Promise.all([this.#refreshSummary(), this.refreshContext()]).catch(reportUnlessOffline);
      },
      onConnection: () => {
        replay ??= [];
      },
      onPresence: (machineOnline) => this.view.setState({ machineOnline }),
      onError: (error) => this.view.setState({ lost: error.message }),
    });
    function reconnect(): void {
      replay ??= [];
      subscription.reconnect();
    }
    const stopLooking = onVisibilityChange(() => subscription.setLooking(!document.hidden));
    const stopWaking = onWake(reconnect);
    // Once the list's socket has found the server again, this one need not wait out its own delay.
    const stopListening = useOverview.subscribe((now, before) => {
      if (before.serverLost && !now.serverLost && replay) reconnect();
    });
    return () => {
      stopListening();
      stopLooking();
      stopWaking();
      subscription.close();
    };
  }

  async loadEarlier(): Promise<void> {
    const before = this.view.getState().oldest;
    if (before === 0 || this.#loadingEarlier) return;
    this.#loadingEarlier = true;
    try {
      const { events } = await client.events(this.id, { before, limit: PAGE_EVENTS });
      this.#events = events.concat(this.#events);
      this.view.setState(this.#folded());
    } finally {
      this.#loadingEarlier = false;
    }
  }

  /** Whether the transcript shows that the server accepted this turn. */
  hasTurn(turnId: string): boolean {
    return this.#events.some((event) => event.type === "request" && event.turn_id === turnId);
  }

  #folded(): Pick<SessionView, "conversation" | "oldest"> {
    return {
      conversation: foldConversation(EMPTY_CONVERSATION, this.#events),
      oldest: this.#events[0]?.index ?? 0,
    };
  }

  #append(events: SessionEvent[]): void {
    if (events.length === 0) return;
    for (const event of events) this.#events.push(event);
    this.view.setState({
      conversation: foldConversation(this.view.getState().conversation, events),
    });
    if (events.some(({ type }) => CHANGES_SUMMARY.has(type))) {
      this.#refreshSummary().catch(reportUnlessOffline);
    }
    if (events.some(changesContext)) this.refreshContext().catch(reportUnlessOffline);
  }
}

/** Whether a turn is open. Only the summary knows of one that began before the oldest event held. */
export function isRunning({
  conversation: { items, queued, running },
  summary,
  oldest,
}: SessionView): boolean {
  if (running !== null) return true;
  const beganEarlier = oldest > 0 && !items.some(({ kind }) => kind === "end");
  return beganEarlier && summary.turns - summary.turns_ended > queued.length;
}

export function isBusy(view: SessionView): boolean {
  return view.conversation.queued.length > 0 || isRunning(view);
}
