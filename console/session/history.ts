import type { Client, EventPage, SessionEvent, Summary } from "../../shared/client/index.ts";

/** Several screens of a tool-heavy turn, and at least one of an answer streamed word by word. */
export const PAGE_EVENTS = 500;
/** How far back to look for an open approval or a queued prompt before leaving it to scrolling. */
const MOST_OPENING_PAGES = 40;

/** The newest events, reaching back far enough to hold everything that awaits an answer or a turn. */
export async function newestEvents(client: Client, summary: Summary): Promise<EventPage> {
  const earlier = (before: number): Promise<EventPage> =>
    client.events(summary.session_id, { before, limit: PAGE_EVENTS });
  let held = await earlier(Number.MAX_SAFE_INTEGER);
  for (let pages = 1; pages < MOST_OPENING_PAGES; pages += 1) {
    const [first] = held.events;
    if (!first || !held.has_more || holdsAllOpenWork(held.events, summary)) break;
    const page = await earlier(first.index);
    held = { head: held.head, has_more: page.has_more, events: [...page.events, ...held.events] };
  }
  return held;
}

/** The summary was read first, so only events up to its time are counted against it. */
function holdsAllOpenWork(events: readonly SessionEvent[], summary: Summary): boolean {
  const asks = new Set<string>();
  const queued = new Set<string>();
  for (const event of events.filter(({ at }) => at <= summary.updated_at)) {
    // Whatever was open before a copy stayed with its source.
    if (event.type === "history_copied") return true;
    if (event.type === "permission_asked") asks.add(event.permission_id);
    else if (event.type === "permission_decided") asks.delete(event.permission_id);
    else if (event.type === "request") queued.add(event.turn_id);
    else if (LEAVES_QUEUE.has(event.type) && "turn_id" in event) queued.delete(event.turn_id ?? "");
  }
  // One open turn may be the running one, whose prompt can be left to scrolling.
  const leastQueued = summary.turns - summary.turns_ended - 1;
  return asks.size >= summary.pending_permissions && queued.size >= leastQueued;
}

const LEAVES_QUEUE = new Set(["turn_dispatched", "turn_completed", "turn_failed"]);
