import { LonglineError } from "../../shared/errors.ts";
import { describeWork } from "../../shared/presentation/unsaved-work.ts";
import type {
  DeleteSession,
  Worktree,
  WorktreeList,
  WorktreeStatus,
} from "../../shared/schema/worktree.ts";
import type { Operator } from "./operator.ts";
import { runnerOffline } from "./runner-sockets.ts";
import { nullIfOffline, type Release, releaseWorktree, sessionsIn } from "./worktree-use.ts";

/** What the Worker can ask about the worktrees on an operator's machines. */
export class WorktreeCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  async worktreeStatus(runner: string, worktree: Worktree): Promise<WorktreeStatus> {
    const found = await this.#operator.sockets
      .ask(runner, "worktrees", { id: worktree.id })
      .catch(nullIfOffline);
    const sessions = sessionsIn(this.#operator, runner, worktree.id);
    return { ...worktree, work: found?.[0]?.work ?? null, sessions };
  }

  async listWorktrees(subject: string, runner: string): Promise<WorktreeList> {
    const operator = this.#operator.establish(subject).withRunner(runner);
    const found = await operator.sockets.ask(runner, "worktrees", { id: null });
    return { items: found.map((it) => ({ ...it, sessions: sessionsIn(operator, runner, it.id) })) };
  }

  async removeWorktree(
    subject: string,
    runner: string,
    id: string,
    discard: boolean,
  ): Promise<void> {
    const operator = this.#operator.establish(subject).withRunner(runner);
    const sessions = sessionsIn(operator, runner, id);
    if (sessions.length > 0) {
      const message = `The session ${sessions[0]} works in that worktree. Delete the session instead.`;
      throw new LonglineError("Conflict", message, { sessions });
    }
    await operator.sockets.ask(runner, "remove_worktree", { id, discard });
  }

  /**
   * What deleting a session means for its worktree; null if that stays. It refuses, before anything
   * is erased, a delete that would lose work without a word, or that cannot do as the word says.
   */
  async planRelease(sessionId: string, word: DeleteSession["worktree"]): Promise<Release | null> {
    const operator = this.#operator;
    const summary = operator.exists ? operator.index.find(sessionId)?.summary : undefined;
    if (!summary?.worktree || word === "keep") return null;
    const { runner, worktree } = summary;
    const release = { runner, worktree, discard: word === "discard" };
    // Whether others work in it is asked again afterwards, as they may be deleted meanwhile.
    if (sessionsIn(operator, runner, worktree.id).length > 1) return release;
    if (release.discard) {
      if (operator.sockets.isOnline(runner)) return release;
      const message = `${runnerOffline().message} Until then the session can be deleted, but its worktree cannot be discarded.`;
      throw new LonglineError("RunnerOffline", message);
    }
    const { work } = await this.worktreeStatus(runner, worktree);
    if (work === null) return null;
    const lost = describeWork(work);
    if (lost === null) return release;
    const message = `The session's worktree, on the branch ${worktree.branch}, has ${lost}. Say whether to keep or discard it.`;
    throw new LonglineError("Conflict", message, { work });
  }

  /** Call it once the session has gone. */
  releaseWorktree(release: Release): Promise<void> {
    return releaseWorktree(this.#operator, release);
  }
}
