import type { UnsavedWork } from "./schema/worktree.ts";
import { tally } from "./text.ts";

/** Such as "2 uncommitted files and 1 unmerged commit". Null if there is nothing to lose. */
export function describeWork({ uncommitted_files, unmerged_commits }: UnsavedWork): string | null {
  const counts = { "uncommitted file": uncommitted_files, "unmerged commit": unmerged_commits };
  return tally(counts, " and ") || null;
}
