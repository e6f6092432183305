import type { Policy } from "../../../shared/schema/events.ts";
import {
  ConfigRequest,
  CreateSession,
  Summary,
  UpdateSession,
} from "../../../shared/schema/session.ts";
import { DeleteSession } from "../../../shared/schema/worktree.ts";
import { operatorOf, sessionOf } from "../../objects.ts";
import { noSuchSession } from "../../session/refusals.ts";
import { actorOf } from "../actor.ts";
import { type Api, requireGrant } from "../api.ts";
import type { Caller } from "../auth.ts";

const CONTROLS = {
  resume: "Start the agent and wait for it",
  reload: "Restart the agent with fresh settings",
  close: "Cancel every turn and stop the agent",
  end: "Stop the agent for good, and keep the transcript",
} as const;

const NOTED = { resume: "resumed", reload: "reloaded", close: null, end: null } as const;

/** Whether the caller may approve. One who may not is refused a policy that approves for them. */
export function mayApprove(caller: Caller, permissions: Policy | null | undefined): boolean {
  if (permissions === "allow_once") requireGrant(caller, "approve", "choose allow_once");
  return caller.grants.includes("approve");
}

export function addSessionRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/sessions",
      summary: "Create a dormant session",
      access: "drive",
      body: CreateSession,
      status: 201,
      answer: Summary,
    },
    ({ request, env, caller, body }) => {
      const [{ subject }, approves] = [caller, mayApprove(caller, body.permissions)];
      return operatorOf(env, subject).createSession(
        subject,
        body,
        approves,
        actorOf(request, caller),
      );
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}",
      summary: "Read a session",
      access: "read",
      shared: true,
      answer: Summary,
    },
    ({ env, caller, params }) => sessionOf(env, caller.subject, params.id).summary(),
  );

  api.route(
    {
      method: "patch",
      path: "/assistant/sessions/{id}",
      summary: "Change a session's title or permission policy",
      access: "drive",
      body: UpdateSession,
      answer: Summary,
    },
    ({ env, caller, params, body }) => {
      mayApprove(caller, body.permissions);
      return sessionOf(env, caller.subject, params.id).update(body);
    },
  );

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

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/config",
      summary: "Set the model, the mode or another option",
      access: "drive",
      body: ConfigRequest,
      answer: Summary,
    },
    ({ env, caller, params, body }) =>
      sessionOf(env, caller.subject, params.id).configure(body, caller.grants.includes("approve")),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/title",
      summary: "Ask the harness, in a throwaway session, for a new title",
      access: "drive",
      answer: Summary,
    },
    ({ env, caller, params }) => sessionOf(env, caller.subject, params.id).retitle(),
  );

  for (const action of Object.keys(CONTROLS) as (keyof typeof CONTROLS)[]) {
    api.route(
      {
        method: "post",
        path: `/assistant/sessions/{id}/${action}`,
        summary: CONTROLS[action],
        access: "drive",
        answer: Summary,
      },
      async ({ request, env, caller, params: { id } }) => {
        const summary = await sessionOf(env, caller.subject, id).control(action);
        const noted = NOTED[action];
        if (noted)
          await operatorOf(env, caller.subject).noteActivity(noted, id, actorOf(request, caller));
        return summary;
      },
    );
  }
}
