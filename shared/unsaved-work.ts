import type { UnsavedWork } from "./schema/worktree.ts";

/** Such as "2 uncommitted files and 1 unmerged commit". Null if there is nothing to lose. */
export function describeWork({ uncommitted_files, unmerged_commits }: UnsavedWork): string | null {
  const counted = (count: number, noun: string): string[] =>
    count === 0 ? [] : [`${count} ${noun}${count === 1 ? "" : "s"}`];
  const parts = [
    ...counted(uncommitted_files, "uncommitted file"),
    ...counted(unmerged_commits, "unmerged commit"),
  ];
  return parts.join(" and ") || null;
}
