import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { LonglineError } from "../../shared/errors.ts";
import type { AnswerOf, InputOf } from "../../shared/link/runner-link.ts";
import { describeWork } from "../../shared/presentation/unsaved-work.ts";
import type { Worktree } from "../../shared/schema/worktree.ts";
import type { Machine } from "../config/machine.ts";
import { isWithin } from "../config/roots.ts";
import {
  allWorktrees,
  readWorktree,
  recordFile,
  writeWorktree,
} from "../config/worktree-records.ts";
import { liveAgents } from "../epochs/live-agents.ts";
import { ShellDir } from "../shell/shell-dir.ts";
import { PRIVATE_DIR } from "../system/files.ts";
import { awaitExit, type ProcessId } from "../system/processes.ts";
import { notARepository } from "./changes.ts";
import { Git } from "./git.ts";
import { unsavedWork } from "./unsaved-work.ts";

const SLOW = { deadlineMs: 240_000 };
/** For the agent and the shell of a session that was just deleted to hear so, and stop. */
const EXIT_MS = 15_000;

/** The git worktrees that this runner has made for sessions. */
export class Worktrees {
  readonly #machine: Machine;
  /** One change at a time: git reads every worktree of a repository while it adds or removes one. */
  #lastChange: Promise<unknown> = Promise.resolve();

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  get #folder(): string {
    return this.#machine.paths.worktrees;
  }

  /** A new branch from the commit that `workdir` is on, and the same directory in its checkout. */
  async add(input: InputOf<"add_worktree">): Promise<AnswerOf<"add_worktree">> {
    const { roots } = this.#machine;
    const { id } = input;
    const source = roots.resolve(input.workdir);
    const git = await Git.open(source, "check_out");
    if (!git) throw notARepository(source);
    const commit = await git.lookUp("HEAD");
    if (!commit) {
      const message = `worktree: ${git.top} has no commit yet for a branch to start from.`;
      throw new LonglineError("InvalidRequest", message);
    }
    mkdirSync(this.#folder, PRIVATE_DIR);
    const worktree = {
      id,
      branch: input.branch ?? `longline/${id.slice(0, 8)}`,
      path: join(realpathSync(this.#folder), id, basename(git.top) || "checkout"),
      repository: roots.originOf(git.top),
      created_at: new Date().toISOString(),
    };
    await this.#inTurn(() => this.#checkOut(git, worktree, commit));
    const workdir = join(worktree.path, relative(git.top, source));
    // The directory may hold nothing that is committed.
    mkdirSync(workdir, { recursive: true });
    return { worktree, workdir };
  }

  async inspect(id: string | null): Promise<AnswerOf<"worktrees">> {
    const found = id === null ? allWorktrees(this.#folder) : [readWorktree(this.#folder, id)];
    const inspected: AnswerOf<"worktrees"> = [];
    for (const worktree of found) {
      if (worktree)
        inspected.push({ ...worktree, work: await unsavedWork(worktree).catch(nullIfRefused) });
    }
    return inspected;
  }

  /** Judged once no agent or shell can write there any more, so that their last edits count too. */
  async remove(id: string, discard: boolean): Promise<void> {
    const worktree = readWorktree(this.#folder, id);
    if (!worktree) throw new LonglineError("NotFound", "There is no such worktree.");
    if ((await awaitExit(this.#workingIn(worktree), EXIT_MS)).length > 0) {
      const message = `An agent or a shell is still running in ${worktree.path}.`;
      throw new LonglineError("Conflict", message);
    }
    await this.#inTurn(async () => {
      if (!discard) await requireNothingToLose(worktree);
      await this.#erase(worktree);
    });
  }

  #workingIn({ path }: Worktree): ProcessId[] {
    const { epochs, sessions } = this.#machine.paths;
    const shells = ShellDir.unsettled(sessions).flatMap((dir) => dir.record() ?? []);
    return [
      ...liveAgents(epochs).filter(({ order }) => isWithin(path, order.workdir)),
      ...shells.flatMap(({ host, workdir }) => (host && isWithin(path, workdir) ? host : [])),
    ];
  }

  async #checkOut(git: Git, worktree: Worktree, commit: string): Promise<void> {
    const { id, branch, path } = worktree;
    if (readWorktree(this.#folder, id)) throw new LonglineError("Conflict", "That id is taken.");
    await createBranch(git, branch, commit);
    try {
      // Recorded first, so that a checkout cut short by a crash is listed and can be removed.
      writeWorktree(this.#folder, worktree);
      await git.run(["worktree", "add", "--quiet", "--", path, branch], SLOW);
    } catch (error) {
      await this.#erase(worktree);
      throw error;
    }
  }

  async #erase({ id, path, branch, repository }: Worktree): Promise<void> {
    const git = existsSync(repository) ? await Git.open(repository) : null;
    // Git refuses one that is locked, which is somebody's word, and one that it does not know.
    const removal = await git?.attempt(["worktree", "remove", "--force", "--", path], SLOW);
    if (removal?.stderr.includes("cannot remove a locked working tree"))
      throw new LonglineError("Conflict", `${path} is locked. Use \`git worktree unlock\` first.`);
    await rm(join(this.#folder, id), { recursive: true, force: true });
    // It rightly refuses a branch that has since been checked out somewhere else.
    if (git?.top === repository) await git.attempt(["branch", "-D", "--", branch]);
    await rm(recordFile(this.#folder, id), { force: true });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.#lastChange.then(change, change);
    this.#lastChange = done;
    return done;
  }
}

/** Git itself would take a leading dash for a flag later on, and `@` for HEAD. */
async function createBranch(git: Git, branch: string, commit: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const isValid =
    !/^-|^(@|HEAD)$|^refs\/|\0|\p{Surrogate}/u.test(branch) &&
    (await git.attempt(["check-ref-format", ref])).code === 0;
  if (!isValid) {
    const message = `worktree.branch: "${branch}" is not a valid name for a git branch.`;
    throw new LonglineError("InvalidRequest", message);
  }
  const { code, stderr } = await git.attempt(["branch", "--no-track", "--", branch, commit]);
  if (code === 0) return;
  const why = stderr.replace(/^fatal: /, "").trim();
  throw new LonglineError("Conflict", `The branch ${branch} cannot be made: ${why}`);
}

async function requireNothingToLose(worktree: Worktree): Promise<void> {
  const work = await unsavedWork(worktree);
  const lost = describeWork(work);
  if (lost === null) return;
  const message = `The worktree of ${worktree.branch} has ${lost}, so it goes only if it is discarded.`;
  throw new LonglineError("Conflict", message, { work });
}

function nullIfRefused(error: unknown): null {
  if (error instanceof LonglineError) return null;
  throw error;
}
