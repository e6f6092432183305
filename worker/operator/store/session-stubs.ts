import type { Remote } from "../../platform/rpc.ts";
import type { SessionCalls } from "../../session/session-calls.ts";

/** How an operator reaches one of their sessions. */
export type SessionStubs = (sessionId: string) => Remote<SessionCalls>;
