import type { FileDiff } from "../schema/workspace.ts";

/** Why a file's diff has no lines. */
export const NOT_SHOWN: Record<FileDiff["kind"], string> = {
  text: "No lines differ.",
  binary: "This is a binary file.",
  too_large: "This file is too large to compare.",
  repository: "This is a git repository of its own.",
  unreadable: "This file cannot be read, or its name is not UTF-8.",
};
