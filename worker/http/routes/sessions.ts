import type { Policy } from "../../../shared/schema/events.ts";
import {
  ConfigRequest,
  CreateSession,
  Summary,
  UpdateSession,
} from "../../../shared/schema/session.ts";
import { operatorOf, sessionOf } from "../../objects.ts";
import { type Api, requireGrant } from "../api.ts";
import type { Caller } from "../auth.ts";

const CONTROLS = {
  resume: "Start the agent and wait for it",
  reload: "Restart the agent with fresh settings",
  close: "Cancel every turn and stop the agent",
  end: "Stop the agent for good, and keep the transcript",
} as const;

function requirePolicyGrant(caller: Caller, permissions: Policy | null | undefined): void {
  if (permissions === "allow_once") requireGrant(caller, "approve", "choose allow_once");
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
    ({ env, caller, body }) => {
      requirePolicyGrant(caller, body.permissions);
      const { subject, grants } = caller;
      return operatorOf(env, subject).createSession(subject, body, grants.includes("approve"));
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
      requirePolicyGrant(caller, body.permissions);
      return sessionOf(env, caller.subject, params.id).update(body);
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

  for (const action of Object.keys(CONTROLS) as (keyof typeof CONTROLS)[]) {
    api.route(
      {
        method: "post",
        path: `/assistant/sessions/{id}/${action}`,
        summary: CONTROLS[action],
        access: "drive",
        answer: Summary,
      },
      ({ env, caller, params }) => sessionOf(env, caller.subject, params.id).control(action),
    );
  }
}
