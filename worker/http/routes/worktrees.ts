import { z } from "zod";
import { LonglineError } from "../../../shared/errors.ts";
import { WorktreeList, WorktreeStatus } from "../../../shared/schema/worktree.ts";
import { operatorOf, sessionOf } from "../../objects.ts";
import type { Api } from "../api.ts";

export function addWorktreeRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/worktree",
      summary: "A session's worktree, and what removing it would lose",
      access: "drive",
      answer: WorktreeStatus,
    },
    async ({ env, caller: { subject }, params }) => {
      const { runner, worktree } = await sessionOf(env, subject, params.id).summary();
      if (!worktree) throw new LonglineError("NotFound", "This session has no worktree.");
      return operatorOf(env, subject).worktreeStatus(runner, worktree);
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/worktrees",
      summary: "The worktrees on a machine, those kept from deleted sessions included",
      access: "drive",
      answer: WorktreeList,
    },
    ({ env, caller: { subject }, params }) =>
      operatorOf(env, subject).listWorktrees(subject, params.id),
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/runners/{id}/worktrees/{worktree_id}",
      summary: "Remove a worktree that no session works in, and its branch",
      access: "drive",
      query: z.object({
        discard: z.stringbool().optional().describe("Even with uncommitted or unmerged work."),
      }),
      status: 204,
    },
    ({ env, caller: { subject }, params, query }) =>
      operatorOf(env, subject).removeWorktree(
        subject,
        params.id,
        params.worktree_id,
        query.discard ?? false,
      ),
  );
}
