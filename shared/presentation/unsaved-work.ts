import type { UnsavedWork, WorktreeStatus } from "../schema/worktree.ts";
import { tally } from "../text.ts";

/** Such as "2 uncommitted files (git ignores .env) and 1 unmerged commit". Null if there is nothing to lose. */
export function describeWork(work: UnsavedWork): string | null {
  const files = tally({ "uncommitted file": work.uncommitted_files }, "") + ignoredAmong(work);
  const commits = tally({ "unmerged commit": work.unmerged_commits }, "");
  return [files, commits].filter(Boolean).join(" and ") || null;
}

/** They are named because `git status` would not show them. */
function ignoredAmong({ ignored }: UnsavedWork): string {
  if (!ignored) return "";
  const others = ignored.count - ignored.names.length;
  return ` (git ignores ${ignored.names.join(", ")}${others > 0 ? ` and ${others} more` : ""})`;
}

/** What a list says of a worktree. `work` is null if its machine could not look. */
export function worktreeStatusText({ work }: Pick<WorktreeStatus, "work">): string {
  return work === null ? "could not be checked" : (describeWork(work) ?? "nothing unsaved");
}
