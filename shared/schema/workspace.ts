import { z } from "zod";
import { MAX_NAME_LENGTH } from "../limits.ts";
import { Count, Name, Path } from "./primitives.ts";

/** A path in a working directory. The runner judges where it leads. */
export const FilePath = Path.describe("Relative to the working directory, with `/` and no `..`.");

export const ChangedFile = z.object({
  path: FilePath,
  previous_path: FilePath.nullable().describe("Set if it was renamed."),
  status: z.enum(["modified", "added", "deleted", "renamed", "untracked", "conflicted"]),
  staged: z.enum(["none", "some", "all"]).describe("How much of the change is in git's index."),
  lines: z
    .object({ added: Count, removed: Count })
    .nullable()
    .describe("Null if they were not counted, as in a binary or very large file."),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Changes = z
  .object({
    repository: z
      .object({
        branch: z.string().nullable().describe("Null if HEAD is detached."),
        commit: z.string().nullable().describe("Null before the first commit."),
      })
      .nullable()
      .describe("Null if the directory is not in a git repository."),
    files: z.array(ChangedFile),
    truncated: z.boolean().describe("More files have changed than are listed."),
  })
  .meta({ id: "Changes", description: "How a working directory differs from its last commit." });
export type Changes = z.infer<typeof Changes>;

export const DiffQuery = z.object({
  path: FilePath,
  previous_path: FilePath.optional().describe("For a renamed file, as the status gives it."),
  status: ChangedFile.shape.status
    .optional()
    .describe("Which is meant, if the path is listed both as deleted and as untracked."),
});
export type DiffQuery = z.infer<typeof DiffQuery>;

export const FileDiff = z
  .object({
    kind: z.enum(["text", "binary", "too_large", "repository", "unreadable"]),
    patch: z.string().describe("Unified hunks, each from its `@@` line. Empty if no line differs."),
    truncated: z.boolean(),
    mode: z.object({ before: Name, after: Name }).nullable().describe("Set if it changed."),
  })
  .meta({ id: "FileDiff" });
export type FileDiff = z.infer<typeof FileDiff>;

export const SearchText = z.string().max(MAX_NAME_LENGTH);

export const FileMatch = z.object({
  path: FilePath,
  positions: z.array(Count).describe("The UTF-16 code units of `path` that matched, ascending."),
});
export type FileMatch = z.infer<typeof FileMatch>;

export const FileMatches = z.object({
  items: z.array(FileMatch).describe("The best first."),
  truncated: z.boolean().describe("The directory has more files than were searched."),
});
export type FileMatches = z.infer<typeof FileMatches>;

export const SavedFile = z.object({
  path: FilePath,
  revision: Name.describe("Changes whenever the file's bytes do."),
});
export type SavedFile = z.infer<typeof SavedFile>;

export const WorkspaceFile = SavedFile.extend({
  text: z.string().describe("With `\\n` for every line ending, and no byte order mark."),
}).meta({ id: "WorkspaceFile" });
export type WorkspaceFile = z.infer<typeof WorkspaceFile>;

export const SaveFile = z.strictObject({
  path: FilePath,
  text: z.string(),
  revision: Name.describe("The revision that `text` was edited from."),
});
export type SaveFile = z.infer<typeof SaveFile>;
