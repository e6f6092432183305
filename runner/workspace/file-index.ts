import fuzzysort from "fuzzysort";
import { MAX_INDEXED_FILES } from "../../shared/limits.ts";
import type { FileMatch } from "../../shared/schema/workspace.ts";
import { Haystack, WAYS } from "./haystack.ts";
import { inSlices } from "./in-slices.ts";

/** Of each kind of match. Ranking all that match one letter would take most of a keystroke. */
const SHORTLISTED = 200;

/** The files of one directory at one moment, ready to be searched. */
export class FileIndex {
  readonly truncated: boolean;
  /** Shortest first, so that the first few that match in some way are the best that do. */
  readonly #paths: string[];
  readonly #foldedPaths: Haystack;
  readonly #foldedNames: Haystack;

  static async of(listed: string[]): Promise<FileIndex> {
    const paths = listed.slice(0, MAX_INDEXED_FILES).sort((a, b) => a.length - b.length);
    const folded: string[] = [];
    const names: string[] = [];
    for await (const slice of inSlices(paths)) {
      for (const path of slice.map(fold)) {
        folded.push(path);
        names.push(path.slice(path.lastIndexOf("/") + 1));
      }
    }
    return new FileIndex(paths, folded, names, listed.length > paths.length);
  }

  private constructor(paths: string[], folded: string[], names: string[], truncated: boolean) {
    this.#paths = paths;
    this.#foldedPaths = new Haystack(folded);
    this.#foldedNames = new Haystack(names);
    this.truncated = truncated;
  }

  get size(): number {
    return this.#paths.length;
  }

  search(query: string, limit: number): FileMatch[] {
    const words = fold(query)
      .split(/[\s\0]+/)
      .filter(Boolean);
    if (words.length === 0) return this.#nearTheTop(limit).map((path) => ({ path, positions: [] }));
    const matches = fuzzysort
      .go(query, this.#shortlist(words), { limit, threshold: 0 })
      .map(({ target, indexes }) => ({ path: target, positions: [...indexes] }));
    // It would otherwise keep every path and query that it has ever seen.
    fuzzysort.cleanup();
    return matches;
  }

  /**
   * All matches, if they are few. Else some of each kind, so that loose matches cannot displace
   * close ones.
   */
  #shortlist(words: string[]): string[] {
    const places = this.#foldedPaths.find(words, WAYS.scattered, SHORTLISTED);
    if (places.length === SHORTLISTED) {
      places.push(...this.#foldedPaths.find(words, WAYS.whole, SHORTLISTED));
      for (const way of Object.values(WAYS))
        places.push(...this.#foldedNames.find(words, way, SHORTLISTED));
    }
    return [...new Set(places)].flatMap((at) => this.#paths[at] ?? []);
  }

  /** By depth, with hidden files after the others. */
  #nearTheTop(limit: number): string[] {
    const rank = (path: string): number =>
      path.split("/").length + (/(^|\/)\./.test(path) ? 1.5 : 0);
    return this.#paths
      .slice(0, SHORTLISTED)
      .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b))
      .slice(0, limit);
  }
}

/** Without case or accents. */
function fold(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
