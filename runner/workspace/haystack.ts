/** What comes before each text. No path holds it. */
const START = "\\0";

/** Patterns for a word in a text, each from the text's start. */
export const WAYS = {
  atStart: (word: string): string => lettersOf(word).join(""),
  whole: (word: string): string => `[^${START}]*?${lettersOf(word).join("")}`,
  scattered: (word: string): string =>
    lettersOf(word)
      .map((letter) => `[^${START}${letter}]*${letter}`)
      .join(""),
};

/** Escaped, so that whatever is typed is only text. */
function lettersOf(word: string): string[] {
  return word.split("").map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Many short texts as one string, which a regular expression crosses far faster than a loop can. */
export class Haystack {
  readonly #text: string;
  /** Where each text's separator is. */
  readonly #starts: Uint32Array;

  constructor(texts: readonly string[]) {
    this.#text = texts.length === 0 ? "" : `\0${texts.join("\0")}`;
    this.#starts = new Uint32Array(texts.length);
    for (let at = 0, start = 0; at < texts.length; at += 1) {
      this.#starts[at] = start;
      start += 1 + (texts[at]?.length ?? 0);
    }
  }

  /** The places, in the list, of the first texts that have every word in that way. */
  find(words: string[], way: (word: string) => string, limit: number): number[] {
    // A plain substring search rules most queries out many times faster.
    if (way !== WAYS.scattered && !words.every((word) => this.#text.includes(word))) return [];
    const pattern = new RegExp(START + words.map((word) => `(?=${way(word)})`).join(""), "g");
    const found: number[] = [];
    for (const { index } of this.#text.matchAll(pattern)) {
      if (found.push(this.#starts.indexOf(index, found.at(-1))) === limit) break;
    }
    return found;
  }
}
