import { DeleteSession } from "../../../shared/schema/worktree.ts";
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
      query: DeleteSession,
      status: 204,
    },
    async ({ env, caller, params, query }) => {
      const operator = operatorOf(env, caller.subject);
      const release = await operator.planRelease(params.id, query.worktree);
      // In this order, a delete that fails halfway leaves a listed session that can be deleted again.
      const erased = await sessionOf(env, caller.subject, params.id).erase();
      const unlisted = await operator.removeSession(params.id);
      if (!erased && !unlisted) throw noSuchSession();
      if (release) await operator.releaseWorktree(release);
    },
  );
}
