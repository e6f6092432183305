import type { UnsavedWork, WorktreeStatus } from "./schema/worktree.ts";
import { tally } from "./text.ts";

/** Such as "2 uncommitted files and 1 unmerged commit". Null if there is nothing to lose. */
export function describeWork({ uncommitted_files, unmerged_commits }: UnsavedWork): string | null {
  const counts = { "uncommitted file": uncommitted_files, "unmerged commit": unmerged_commits };
  return tally(counts, " and ") || null;
}

/** What a list says of a worktree. `work` is null if its machine could not look. */
export function standingOf({ work }: Pick<WorktreeStatus, "work">): string {
  return work === null ? "could not be checked" : (describeWork(work) ?? "nothing unsaved");
}
