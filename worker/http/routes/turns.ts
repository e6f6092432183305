import { z } from "zod";
import { Context, ContextVersion, SharedContext } from "../../../shared/schema/context.ts";
import {
  CancelAccepted,
  CancelRequest,
  Decision,
  PermissionAnswer,
  TurnAccepted,
  TurnRequest,
} from "../../../shared/schema/session.ts";
import { operatorOf, sessionOf } from "../../objects.ts";
import { actorOf } from "../actor.ts";
import { type Api, queryInt } from "../api.ts";

export function addTurnRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/turns",
      summary: "Send a prompt or a slash command; answered once it is stored",
      access: "drive",
      body: TurnRequest,
      status: 202,
      answer: TurnAccepted,
    },
    async ({ request, env, caller, params, body }) => {
      const turn_id = body.turn_id ?? crypto.randomUUID();
      const { index, resumed } = await sessionOf(env, caller.subject, params.id).prompt({
        turn_id,
        text: body.text,
        context: body.context ?? null,
        context_version: body.context_version ?? undefined,
        command: body.command ?? null,
        when_busy: body.when_busy ?? "refuse",
        attachment_ids: [...new Set(body.attachments)],
        ...(body.mentions?.length && { mentions: [...new Set(body.mentions)] }),
      });
      if (resumed)
        await operatorOf(env, caller.subject).noteActivity(
          "resumed",
          params.id,
          actorOf(request, caller),
        );
      return { turn_id, index };
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/cancel",
      summary: "Cancel the named turn, or the open one",
      access: "drive",
      body: CancelRequest,
      status: 202,
      answer: CancelAccepted,
    },
    ({ env, caller, params, body }) =>
      sessionOf(env, caller.subject, params.id).cancel(body.turn_id ?? null),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/permissions/{permission_id}",
      summary: "Answer a permission request; the first answer wins",
      access: "approve",
      body: PermissionAnswer,
      answer: Decision,
    },
    async ({ env, caller, params: { id, permission_id }, body: { option_id } }) => {
      await sessionOf(env, caller.subject, id).answer(permission_id, option_id);
      return { permission_id, option_id };
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/context",
      summary: "The context last shared, and the agent's edits to its document",
      access: "read",
      answer: SharedContext,
    },
    ({ env, caller, params }) => sessionOf(env, caller.subject, params.id).sharedContext(),
  );

  api.route(
    {
      method: "put",
      path: "/assistant/sessions/{id}/context",
      summary: "Share what the person is looking at, without starting a turn",
      access: "drive",
      query: z.object({
        if_version: queryInt(0)
          .optional()
          .describe(ContextVersion.description ?? ""),
      }),
      body: Context,
      status: 204,
    },
    async ({ env, caller, params, query, body }) => {
      await sessionOf(env, caller.subject, params.id).shareContext(body, query.if_version);
    },
  );
}
