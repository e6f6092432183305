/** The SDK, published as `longline/client`. It loads no schema library at run time. */

export type { Conversation, Item, ItemOf, PromptStatus, ToolCall } from "../conversation.ts";
export { EMPTY_CONVERSATION, foldConversation } from "../conversation.ts";
export { type ErrorBody, type ErrorType, LonglineError } from "../errors.ts";
export type { Grant } from "../grants.ts";
export { composePrompt, prefaceOf } from "../prompt.ts";
export type * from "../schema/access.ts";
export type * from "../schema/context.ts";
export type * from "../schema/descriptor.ts";
export type * from "../schema/events.ts";
export type * from "../schema/offer.ts";
export type * from "../schema/push.ts";
export type * from "../schema/session.ts";
export type { AccessClient } from "./access-client.ts";
export { Client } from "./client.ts";
export type { SubscribeOptions, Subscription } from "./subscription.ts";
export { type ClientOptions, type Network, UnreachableError } from "./transport.ts";
export type { Watch, WatchOptions } from "./watch.ts";
