import { z } from "zod";
import { LonglineError } from "../../../shared/errors.ts";
import { DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS } from "../../../shared/limits.ts";
import { EventPage } from "../../../shared/schema/events.ts";
import { sessionOf, sessionStub } from "../../objects.ts";
import { upgrade, wantsSocket } from "../../platform/upgrade.ts";
import type { SessionTicket } from "../../session/session-slot.ts";
import { type Api, queryInt } from "../api.ts";
import { passOf } from "../auth.ts";

/** A blob is read from its object about a megabyte at a time. */
const PIECES_PER_READ = 16;

export function addEventRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/events",
      summary: "A page of events; with a WebSocket upgrade, the backlog and then live events",
      access: "read",
      shared: true,
      query: z.object({
        after: queryInt(-1).optional(),
        before: queryInt(0).optional(),
        limit: queryInt(1).optional(),
      }),
      answer: EventPage,
    },
    async ({ request, env, caller, params, query }) => {
      if (wantsSocket(request)) {
        const stub = sessionStub(env, caller.subject, params.id);
        return upgrade<SessionTicket>(request, stub, {
          role: "subscriber",
          after: query.after,
          pass: passOf(caller),
          guest: caller.session !== null,
        });
      }
      const limit = Math.min(query.limit ?? DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS);
      const page = await sessionOf(env, caller.subject, params.id).page({ ...query, limit });
      return new Response(page, { headers: { "content-type": "application/json" } });
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/blobs/{blob_id}",
      summary: "The whole of a value that was cut for size, as text",
      access: "read",
      shared: true,
    },
    async ({ env, caller, params }) => {
      const session = sessionOf(env, caller.subject, params.id);
      const read = (from: number): Promise<string[]> =>
        session.blobPieces(params.blob_id, from, PIECES_PER_READ);
      const first = await read(0);
      if (first.length === 0) throw new LonglineError("NotFound", "This session has no such blob.");
      return new Response(streamPieces(first, read), {
        headers: {
          "content-type": "text/plain; charset=utf-8",
          "x-content-type-options": "nosniff",
        },
      });
    },
  );
}

function streamPieces(first: string[], read: (from: number) => Promise<string[]>): ReadableStream {
  let sent = 0;
  return new ReadableStream({
    async pull(controller) {
      const pieces = sent === 0 ? first : await read(sent);
      sent += pieces.length;
      if (pieces.length > 0) controller.enqueue(new TextEncoder().encode(pieces.join("")));
      if (pieces.length < PIECES_PER_READ) controller.close();
    },
  });
}
