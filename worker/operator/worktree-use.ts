import { LonglineError, messageOf } from "../../shared/errors.ts";
import { Worktree, worktreeIdIn } from "../../shared/schema/worktree.ts";
import { log } from "../platform/log.ts";
import type { Operator } from "./operator.ts";

/** A worktree that is to go once its session has. */
export interface Release {
  runner: string;
  worktree: Worktree;
  discard: boolean;
}

export function nullIfOffline(error: unknown): null {
  if (error instanceof LonglineError && error.type === "RunnerOffline") return null;
  throw error;
}

/** The sessions that work in a worktree, whose path has its id in it. Those that have ended count. */
export function sessionsIn({ db }: Operator, runner: string, worktreeId: string): string[] {
  const query = `SELECT session_id FROM sessions
    WHERE runner = ? AND instr(workdir, ?) ORDER BY position`;
  return db.all<{ session_id: string }>(query, runner, worktreeId).map((row) => row.session_id);
}

/** The worktree that a directory is in, as a fork's may be. Another session's record needs no machine. */
export async function worktreeAround(
  operator: Operator,
  runner: string,
  workdir: string,
): Promise<Worktree | null> {
  const id = worktreeIdIn(workdir);
  if (id === null) return null;
  const [other] = sessionsIn(operator, runner, id);
  const known =
    (other && operator.index.find(other)?.summary.worktree) ||
    (await operator.sockets.ask(runner, "worktrees", { id }).catch(nullIfOffline))?.[0];
  return known && workdir.startsWith(known.path) ? Worktree.parse(known) : null;
}

/** Removes it unless a session works in it. The runner judges it again, with all in it stopped. */
export async function releaseWorktree(
  operator: Operator,
  { runner, worktree, discard }: Release,
): Promise<void> {
  const { id, path } = worktree;
  if (sessionsIn(operator, runner, id).length > 0) return;
  try {
    await operator.sockets.ask(runner, "remove_worktree", { id, discard });
  } catch (error) {
    if (!(error instanceof LonglineError)) throw error;
    if (error.type === "NotFound") return;
    log("warn", "worktree_kept", { session_id: id, reason: error.type });
    if (!discard) return;
    const message = `The session is deleted, but its worktree may still be at ${path}. ${messageOf(error)}`;
    throw new LonglineError(error.type, message);
  }
}
