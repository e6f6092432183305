import { operatorOf, sessionOf } from "../../objects.ts";
import { noSuchSession } from "../../session/refusals.ts";
import type { Api } from "../api.ts";

export function addSessionDeleteRoute(api: Api): void {
  api.route(
    {
      method: "delete",
      path: "/assistant/sessions/{id}",
      summary: "Stop a session and erase it",
      access: "drive",
      status: 204,
    },
    async ({ env, caller, params }) => {
      // In this order, a delete that fails halfway leaves a listed session that can be deleted again.
      const erased = await sessionOf(env, caller.subject, params.id).erase();
      const unlisted = await operatorOf(env, caller.subject).removeSession(params.id);
      if (!erased && !unlisted) throw noSuchSession();
    },
  );
}
