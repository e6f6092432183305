import { LonglineError } from "../../shared/errors.ts";
import type { PermissionOption, ToolCallFields } from "../../shared/schema/events.ts";
import { recordQuestion } from "./decide/permissions.ts";
import type { Session, Watcher } from "./session.ts";

const ALLOW: PermissionOption = { option_id: "allow", name: "Allow", kind: "allow_once" };
const DENY: PermissionOption = { option_id: "deny", name: "Deny", kind: "reject_once" };

/**
 * Puts a call of one of the server's own tools to the session's policy, as if the agent had asked.
 * It is false once the request is denied or withdrawn, as it is when its turn ends.
 */
export async function askPermission(session: Session, tool_call: ToolCallFields): Promise<boolean> {
  const { turn } = session.state;
  if (!turn) throw new LonglineError("Conflict", "This tool can be used only during a turn.");
  const permission_id = crypto.randomUUID();
  const asked = { turn_id: turn.turn_id, permission_id, tool_call, options: [ALLOW, DENY] };
  session.commit((draft) => recordQuestion(draft, { type: "permission_asked", ...asked }));
  return new Promise((resolve) => {
    const watcher: Watcher = () => {
      const waiting = session.state.pending.some((each) => each.permission_id === permission_id);
      if (waiting && !session.erased) return;
      session.watchers.delete(watcher);
      const decision = session.erased ? undefined : session.transcript.decision(permission_id);
      resolve(decision?.option_id === ALLOW.option_id);
    };
    session.watchers.add(watcher);
    watcher([]);
  });
}
