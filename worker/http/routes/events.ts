import { DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS } from "../../../shared/limits.ts";
import { upgrade, wantsSocket } from "../../platform/upgrade.ts";
import type { SessionTicket } from "../../session/session-slot.ts";
import type { Api } from "../api.ts";
import { socketCallerOf } from "../auth.ts";
import { sessionStub } from "../objects.ts";

export function addEventRoutes(api: Api): void {
  api.on("GET /sessions/{id}/events", async ({ request, env, caller, session, params, query }) => {
    if (wantsSocket(request)) {
      const stub = sessionStub(env, caller.subject, params.id);
      return upgrade<SessionTicket>(request, stub, {
        role: "subscriber",
        after: query.after,
        approves: caller.grants.includes("approve"),
        ...socketCallerOf(caller),
      });
    }
    const limit = Math.min(query.limit ?? DEFAULT_PAGE_EVENTS, MAX_PAGE_EVENTS);
    const page = await session.page({ ...query, limit });
    return new Response(page, { headers: { "content-type": "application/json" } });
  });

  api.on("GET /sessions/{id}/blobs/{blob_id}", async ({ session, params }) => {
    return new Response(await session.blob(params.blob_id), {
      headers: {
        "content-type": "text/plain; charset=utf-8",
        "x-content-type-options": "nosniff",
      },
    });
  });
}
