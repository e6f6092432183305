import { KIB, MIB } from "./limits.ts";

/** Files in one status. More than anybody reads, and few enough to draw on a phone. */
export const MAX_CHANGED_FILES = 1000;
/** One file's patch. Even escaped sixfold, it fits a runner's frame. */
export const MAX_PATCH_BYTES: number = 160 * KIB;
/** A file that is compared line by line. Git holds both versions in memory to do so. */
export const MAX_COMPARED_BYTES: number = 8 * MIB;
/** Characters of a file in one answer from a runner. Even escaped sixfold, they fit its frame. */
export const FILE_PIECE_LENGTH: number = 160 * KIB;
/** A list in a runner's answer, as JSON. The rest of the frame is left for what goes with it. */
export const MAX_LIST_BYTES: number = 768 * KIB;
/** What is read of one git command's output. It holds the names of all the files that are indexed. */
export const MAX_GIT_OUTPUT_BYTES: number = 64 * MIB;
/** Files of one directory that suggestions are drawn from. Each takes memory in the runner. */
export const MAX_INDEXED_FILES = 250_000;
/** Directories whose files a runner keeps indexed at once, for the same reason. */
export const MAX_INDEXED_DIRECTORIES = 4;
export const DEFAULT_SUGGESTIONS = 20;
export const MAX_SUGGESTIONS = 100;
