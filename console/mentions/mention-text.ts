import { MAX_LIST_ITEMS, MAX_NAME_LENGTH } from "../../shared/limits.ts";

/** A path as it stands in a message. */
export function mentionOf(path: string): string {
  return /[\s"]/.test(path) ? `@${JSON.stringify(path)}` : `@${path}`;
}

export interface TypedMention {
  /** From the `@` to the caret, which is what a pick replaces. */
  start: number;
  end: number;
  query: string;
}

/** The mention that the caret is in. An `@` inside a word, as in an address, begins none. */
export function mentionAt(text: string, caret: number): TypedMention | null {
  const near = text.slice(Math.max(0, caret - MAX_NAME_LENGTH), caret);
  const query = /(?<![^\s([])@([^\s"]*)$/.exec(near)?.[1];
  if (query === undefined) return null;
  return { start: caret - query.length - 1, end: caret, query };
}

/** Those of `paths` that the text mentions. `@a.ts` is not in `@a.tsx`, but is in `@a.ts.` */
export function mentionsIn(text: string, paths: readonly string[]): string[] {
  const endsWord = (after: string): boolean => /^[.,;:!?)\]'’]*(\s|$)|^['’]s\b/.test(after);
  const standsAlone = (after: string, at: number, parts: string[]): boolean =>
    at > 0 && !/[\p{L}\p{N}]$/u.test(parts[at - 1]?.slice(-2) ?? "") && endsWord(after);
  return paths
    .filter((path) => text.split(mentionOf(path)).some(standsAlone))
    .slice(0, MAX_LIST_ITEMS);
}
