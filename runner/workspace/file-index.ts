import { setImmediate as nextTick } from "node:timers/promises";
import fuzzysort, { type Prepared } from "fuzzysort";
import { MAX_INDEXED_FILES, MAX_SUGGESTIONS } from "../../shared/limits-workspace.ts";
import type { FileMatch } from "../../shared/schema/workspace.ts";
import { listFiles } from "./file-listing.ts";

/** Paths prepared between two looks at the runner's socket. */
const PREPARED_AT_ONCE = 2000;

/** The files of one directory at one moment, ready to be searched. */
export class FileIndex {
  readonly truncated: boolean;
  readonly #byPath: Map<string, Prepared>;
  readonly #targets: Prepared[];
  readonly #shallowest: string[];

  /** What `previous` has prepared is used again. */
  static async build(directory: string, previous: FileIndex | null): Promise<FileIndex> {
    const paths = await listFiles(directory);
    const known = previous === null ? null : previous.#byPath;
    const byPath = new Map<string, Prepared>();
    const byDepth: string[][] = [];
    for (const path of paths.slice(0, MAX_INDEXED_FILES)) {
      byPath.set(path, known?.get(path) ?? fuzzysort.prepare(path));
      const depth = path.split("/").length;
      byDepth[depth] ??= [];
      byDepth[depth].push(path);
      if (byPath.size % PREPARED_AT_ONCE === 0) await nextTick();
    }
    const shallowest = byDepth.flat().slice(0, 2 * MAX_SUGGESTIONS);
    return new FileIndex(byPath, shallowest, paths.length > MAX_INDEXED_FILES);
  }

  private constructor(byPath: Map<string, Prepared>, shallowest: string[], truncated: boolean) {
    this.#byPath = byPath;
    this.#targets = [...byPath.values()];
    this.#shallowest = shallowest.sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
    this.truncated = truncated;
  }

  get size(): number {
    return this.#targets.length;
  }

  /** With nothing to go by, the files nearest the top. */
  search(query: string, limit: number): FileMatch[] {
    if (query.trim() === "")
      return this.#shallowest.slice(0, limit).map((path) => ({ path, positions: [] }));
    return fuzzysort
      .go(query, this.#targets, { limit, threshold: 0 })
      .map(({ target, indexes }) => ({ path: target, positions: [...indexes] }));
  }
}

/** By depth, and hidden files after the others. */
function rank(path: string): number {
  return path.split("/").length + (/(^|\/)\./.test(path) ? 1.5 : 0);
}
