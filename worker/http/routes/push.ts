import { PushEndpoint, PushKey, PushTarget } from "../../../shared/schema/push.ts";
import { operatorOf } from "../../objects.ts";
import type { Api } from "../api.ts";

export function addPushRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/push",
      summary: "The key with which a browser subscribes to Web Push",
      access: "read",
      answer: PushKey,
    },
    async ({ request, env, caller: { subject } }) => ({
      public_key: await operatorOf(env, subject).pushKey(subject, new URL(request.url).origin),
    }),
  );

  api.route(
    {
      method: "put",
      path: "/assistant/push",
      summary: "Be notified of approvals and of turns that end, while this credential lasts",
      access: "read",
      body: PushTarget,
      status: 204,
    },
    ({ request, env, caller, body }) =>
      operatorOf(env, caller.subject).subscribePush(
        caller.subject,
        new URL(request.url).origin,
        caller,
        body,
      ),
  );

  api.route(
    {
      method: "delete",
      path: "/assistant/push",
      summary: "Stop notifying a device",
      access: "read",
      body: PushEndpoint,
      status: 204,
    },
    ({ env, caller, body }) =>
      operatorOf(env, caller.subject).unsubscribePush(caller.subject, body.endpoint, caller),
  );
}
