import type { Client, EventPage, Summary } from "../../shared/client/index.ts";
import { type Conversation, isPending } from "../../shared/session/conversation.ts";
import { PagedConversation } from "../../shared/session/paged-conversation.ts";
import { pendingCount } from "../sessions/status.ts";

/** Several screens of a tool-heavy turn, and at least one of an answer streamed word by word. */
export const PAGE_EVENTS = 500;
/** How far back to look for an open approval or a queued prompt before leaving it to scrolling. */
const MAX_OPENING_PAGES = 40;

/** The newest events, reaching back far enough to hold everything that awaits an answer or a turn. */
export async function newestEvents(client: Client, summary: Summary): Promise<EventPage> {
  const earlier = (before: number): Promise<EventPage> =>
    client.events(summary.session_id, { before, limit: PAGE_EVENTS });
  let held = await earlier(Number.MAX_SAFE_INTEGER);
  let page = held;
  const known = new PagedConversation();
  for (let pages = 1; pages < MAX_OPENING_PAGES; pages += 1) {
    const [first] = page.events;
    if (!first || !page.has_more) break;
    // The summary was read first, so only events up to its time are counted against it.
    known.prepend(page.events.filter(({ at }) => at <= summary.updated_at));
    if (holdsAllOpenWork(known.snapshot(), summary)) break;
    page = await earlier(first.index);
    held = { head: held.head, has_more: page.has_more, events: [...page.events, ...held.events] };
  }
  return held;
}

function holdsAllOpenWork({ items, queued }: Conversation, summary: Summary): boolean {
  // Whatever was open before a fork or a restore stayed with the original session.
  if (items.some(({ kind }) => kind === "boundary")) return true;
  // One open turn may be the running one, whose prompt can be left to scrolling.
  const leastQueued = summary.turns - summary.turns_ended - 1;
  return (
    items.filter(isPending).length >= pendingCount(summary) &&
    queued.filter(({ status }) => status === "queued").length >= leastQueued
  );
}
