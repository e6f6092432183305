import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

/** The machine's folders and the repository must hold what the listed sessions need, and no more. */
export function auditMachine({ rig, originals, ledger }, sessions, note) {
  const { paths } = rig.stack;
  const checkouts = checkoutsOf(originals.repository);
  const flawIn = ({ path }) => {
    if (!existsSync(path)) return "is gone";
    if (!checkouts.has(path)) return "is unknown to git";
    if (checkouts.get(path).locked) return "is locked";
    const missing = originals.files.filter((name) => !existsSync(join(path, name))).length;
    return missing > 0 ? `lacks ${missing} files` : null;
  };
  const wanted = [];
  for (const { session_id, title, workdir, worktree } of sessions) {
    const inWorktree = worktree || workdir.startsWith(paths.worktrees);
    const flaw = inWorktree && flawIn(worktree ?? { path: workdir });
    if (flaw) note("half_made", `the directory of session ${session_id}, "${title}", ${flaw}`);
    if (worktree) wanted.push(worktree);
  }
  for (const { session, word } of ledger.deletes.values()) {
    const { worktree } = session;
    if (!worktree || word === "discard" || wanted.some(({ id }) => id === worktree.id)) continue;
    // With no word it stays if the machine could not be asked, but then it stays whole.
    if (word !== "keep" && !existsSync(worktree.path)) continue;
    const flaw = flawIn(worktree);
    if (flaw) note("half_made", `the worktree ${worktree.id} was kept, but ${flaw}`);
    wanted.push(worktree);
  }

  const orphans = (what, names, isWanted) => {
    for (const name of names)
      if (!isWanted(name)) note("half_made", `${what} ${name} has no session`);
  };
  const some = (field) => (name) => wanted.some((worktree) => worktree[field] === name);
  const ids = new Set(namesIn(paths.worktrees).map((name) => name.split(".")[0]));
  const branches = originals.repository.branches().filter((name) => name !== "main");
  orphans("the worktree", ids, some("id"));
  orphans("git's record of", checkouts.keys(), some("path"));
  orphans("the branch", branches, some("branch"));
  orphans("the folder", namesIn(paths.sessions), (id) =>
    sessions.some((it) => it.session_id === id),
  );
}

/** By path, those that git knows besides the main one. */
function checkoutsOf(repository) {
  const blocks = repository.git("worktree", "list", "--porcelain").trim().split("\n\n").slice(1);
  return new Map(
    blocks.map((block) => [/^worktree (.*)/.exec(block)[1], { locked: /^locked/m.test(block) }]),
  );
}
