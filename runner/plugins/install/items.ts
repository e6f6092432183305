import { LonglineError, tooLarge } from "../../../shared/errors.ts";
import { MAX_PLUGIN_BYTES, MAX_PLUGIN_FILES } from "../../../shared/limits.ts";

/** One thing in a source. Its `path` is relative, with forward slashes and no `..`. */
export type Item = { path: string } & (
  | { kind: "folder" }
  | { kind: "link"; target(): Promise<string> }
  | { kind: "file"; size: number; executable: boolean; content(): AsyncIterable<Uint8Array> }
);

/** What version control and archivers leave beside a plugin's own files. */
export const LITTER: RegExp = /(^|\/)(\.git|__MACOSX|\.DS_Store)(\/|$)/i;

export function tooManyFiles(): LonglineError {
  const limit = MAX_PLUGIN_FILES.toLocaleString("en");
  return new LonglineError(
    "TooLarge",
    `A plugin's source is limited to ${limit} files and folders.`,
  );
}

export function tooManyBytes(): LonglineError {
  return tooLarge("A plugin", MAX_PLUGIN_BYTES);
}
