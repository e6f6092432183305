import type { OperatorObject } from "./operator/operator-object.ts";
import type { SessionObject } from "./session/session-object.ts";

export interface Env {
  SESSIONS: DurableObjectNamespace<SessionObject>;
  OPERATORS: DurableObjectNamespace<OperatorObject>;
  /** Without it the server lets nobody in. */
  LONGLINE_OWNER_TOKEN?: string | null;
  /** Set by the local launcher, where rows cost nothing and batches need not be spaced out. */
  LONGLINE_LOCAL?: string;
}
