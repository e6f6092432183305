import { valueAt } from "../json.ts";
import type { Order } from "../link/keeper-link.ts";
import type { BodyOf, EventBody, PermissionOption } from "../schema/events.ts";
import type { PushNotice } from "../schema/push.ts";

/**
 * A request is something that waits for a person's answer. This is the one place that knows each
 * kind's events. The state, orders, summary, push and copies go by these functions.
 */

export type PendingRequest = {
  id: string;
  turn_id: string | null;
  /** The event that asked. */
  index: number;
} & {
  kind: "permission";
  options: PermissionOption[];
  /** The id of its tool call, if the server and not the agent acts on the answer. */
  own_call?: string;
};

export type RequestEvent = BodyOf<"permission_asked">;
export type AnswerEvent = BodyOf<"permission_decided">;

export function isRequest(event: EventBody): event is RequestEvent {
  return event.type === "permission_asked";
}

export function isAnswer(event: EventBody): event is AnswerEvent {
  return event.type === "permission_decided";
}

export function requestIdOf(event: RequestEvent | AnswerEvent): string {
  return event.permission_id;
}

/** What can be told of a request that is invalid, whose asker must still be released. */
export function identifyRequest(raw: unknown): Pick<PendingRequest, "kind" | "id"> | null {
  const id = valueAt(raw, ["permission_id"]);
  return valueAt(raw, ["type"]) === "permission_asked" && typeof id === "string"
    ? { kind: "permission", id }
    : null;
}

export function pendingOf(event: RequestEvent, index: number): PendingRequest {
  const { turn_id, options, shell_call, tool_call } = event;
  const own = shell_call && { own_call: tool_call.call_id };
  return { kind: "permission", id: requestIdOf(event), turn_id, index, options, ...own };
}

/** The answer that closes a request which nobody answered. */
export function withdrawalOf({ id }: Pick<PendingRequest, "kind" | "id">): AnswerEvent {
  return { type: "permission_decided", permission_id: id, option_id: null, by: "system" };
}

/** How an answer reaches the keeper. */
export function orderOfAnswer({ permission_id, option_id }: AnswerEvent): Order {
  return { type: "decide", permission_id, option_id };
}

/** What a push calls a request of each kind. */
export const NEWS_OF: Record<PendingRequest["kind"], PushNotice["kind"]> = {
  permission: "approval",
};
