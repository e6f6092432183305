import { z } from "zod";
import { DEFAULT_PAGE_SESSIONS, MAX_PAGE_SESSIONS } from "../../../shared/limits.ts";
import { SessionFilter, SessionPage, Summary } from "../../../shared/schema/session.ts";
import { operatorOf, operatorStub, sessionOf } from "../../objects.ts";
import type { OperatorTicket } from "../../operator/admission.ts";
import { standingOf } from "../../platform/entrant.ts";
import { upgrade } from "../../platform/upgrade.ts";
import { type Api, paging } from "../api.ts";
import { entrantOf } from "../auth.ts";

/** Add these before the routes of one session, or `current` would be taken for an id. */
export function addSessionListRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/sessions",
      summary: "List sessions, newest first",
      access: "read",
      query: SessionFilter.extend({
        ...paging(DEFAULT_PAGE_SESSIONS, MAX_PAGE_SESSIONS),
        attention: z
          .stringbool()
          .optional()
          .describe("Only, and all of, those waiting for a person."),
      }),
      answer: SessionPage,
    },
    ({ env, caller: { subject }, query: { attention, before, limit, ...filter } }) =>
      attention
        ? operatorOf(env, subject).waitingSessions(subject)
        : operatorOf(env, subject).listSessions(subject, filter, before, limit),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/current",
      summary: "The most recently used session that has not ended",
      access: "read",
      answer: Summary,
    },
    async ({ env, caller: { subject } }) => {
      const id = await operatorOf(env, subject).currentSession(subject);
      return sessionOf(env, subject, id).summary();
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/read",
      summary: "Clear a session's unread mark, if the caller can prompt or approve",
      access: "read",
      status: 204,
    },
    async ({ env, caller, params }) => {
      const { subject } = caller;
      const { turns_ended } = await sessionOf(env, subject, params.id).summary();
      if (standingOf(caller) !== "operator") return;
      await operatorOf(env, subject).markRead(params.id, turns_ended);
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/updates",
      summary: "A socket that sends each change to the list, the runners and the harnesses",
      access: "read",
      status: 101,
    },
    ({ request, env, caller }) => {
      const ticket = { role: "watcher", subject: caller.subject, ...entrantOf(caller) } as const;
      return upgrade<OperatorTicket>(request, operatorStub(env, caller.subject), ticket);
    },
  );
}
