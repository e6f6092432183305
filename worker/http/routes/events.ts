import { z } from "zod";
import { DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS } from "../../../shared/limits.ts";
import { EventPage } from "../../../shared/schema/events.ts";
import { sessionOf, sessionStub } from "../../objects.ts";
import { upgrade, wantsSocket } from "../../platform/upgrade.ts";
import type { SessionTicket } from "../../session/session-slot.ts";
import { type Api, queryInt } from "../api.ts";
import { entrantOf } from "../auth.ts";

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
          approves: caller.grants.includes("approve"),
          ...entrantOf(caller),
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
      return new Response(await sessionOf(env, caller.subject, params.id).blob(params.blob_id), {
        headers: {
          "content-type": "text/plain; charset=utf-8",
          "x-content-type-options": "nosniff",
        },
      });
    },
  );
}
