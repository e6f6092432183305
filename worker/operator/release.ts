import type { LocalSessions } from "../../shared/link/runner-link.ts";
import type { Summary } from "../../shared/schema/session.ts";
import { noSuchSession } from "../session/refusals.ts";
import type { Operator } from "./operator.ts";
import { shellEnded } from "./terminals.ts";

/** Tells a session's machine to stop its shell, and, if it is deleted, to drop all it keeps for it. */
export function releaseSession(
  { sockets }: Operator,
  { runner, session_id }: Pick<Summary, "runner" | "session_id">,
  because: "ended" | "deleted",
): void {
  sockets.terminals.dismiss(session_id, because === "ended" ? shellEnded() : noSuchSession());
  sockets.tell(runner, { type: "release", session_id, because });
}

/** A runner that was away has missed some of those words. On connecting it names what it holds. */
export function releaseMissed(operator: Operator, runner: string, holding: LocalSessions): void {
  for (const session_id of holding.folders) {
    const state = operator.index.find(session_id)?.summary.state;
    if (state === undefined) releaseSession(operator, { runner, session_id }, "deleted");
    else if (state === "ended" && holding.shells.includes(session_id))
      releaseSession(operator, { runner, session_id }, "ended");
  }
}
