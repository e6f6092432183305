import { FILE_PIECE_LENGTH } from "../../shared/limits.ts";
import type { Handlers } from "../../shared/schema/question.ts";
import type { WORKSPACE_QUESTIONS } from "../../shared/schema/workspace.ts";
import { head } from "../../shared/text.ts";
import type { Machine } from "../config/machine.ts";
import { fittingFrame } from "../system/listing-budget.ts";
import { diffFile, listChanges } from "./changes.ts";
import { Suggestions } from "./suggestions.ts";
import { readText, saveText } from "./text-files.ts";
import { Worktrees } from "./worktrees.ts";

export function workspaceHandlers(machine: Machine): Handlers<typeof WORKSPACE_QUESTIONS> {
  const { roots } = machine;
  const suggestions = new Suggestions(roots);
  const worktrees = new Worktrees(machine);
  const locate = (workdir: string, path: string): string =>
    roots.file(roots.resolve(workdir), path);
  return {
    changes: ({ workdir }) => listChanges(roots, roots.resolve(workdir)),
    file_diff: ({ workdir, ...query }) => diffFile(roots, roots.resolve(workdir), query),
    suggest_files: ({ workdir, query, limit }) =>
      suggestions.find(roots.resolve(workdir), query, limit),
    read_file: ({ workdir, path, offset }) => {
      const file = readText(locate(workdir, path), path);
      const text = head(file.text.slice(offset), FILE_PIECE_LENGTH);
      return { ...file, text, has_more: offset + text.length < file.text.length };
    },
    save_file: ({ workdir, ...save }) => saveText(locate(workdir, save.path), save),
    add_worktree: (input) => worktrees.add(input),
    worktrees: async ({ id }) => fittingFrame(await worktrees.inspect(id)),
    remove_worktree: async ({ id, discard }) => {
      await worktrees.remove(id, discard);
      return {};
    },
  };
}
