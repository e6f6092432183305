// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are this file's subject.

/** A string for the terminal itself (OSC, DCS and their kin), up to its end or to what cancels it. */
const CONTROL_STRING = /\x1b([\]PX^_][^\x07\x18\x1a\x1b]*)(?:\x07|\x1b\\|(?=[\x18\x1a\x1b]))/g;
/** A sequence that has begun and not ended. */
const UNFINISHED = /\x1b(?:[\]PX^_][^\x07\x18\x1a\x1b]*\x1b?|\[[0-?]{0,256}[ -/]{0,4}|[ -/]{0,4})$/;
/**
 * Any other sequence, by the grammar of ECMA-48, with its final byte unless it was broken off. Node's
 * `stripVTControlCharacters` knows only some, and takes text with others: `ESC 7` and the `h` after it.
 */
const SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*([@-~])?|[ -/]*([0-~])?)/g;
/** Characters that a terminal reads as ESC and the start of a string, a query or another sequence. */
const ONE_CHARACTER_OPENERS = /[\x90\x98\x9a\x9b\x9d-\x9f]/g;
/** Sequences that a terminal answers by typing: identity, status, window, mode and keyboard queries. */
const QUERY = /\x1b(?:\[[0-?]*(?:[cnt]|\$p)|\[\?u|\[>\d*q|Z)/g;
/** Longer than any of the shell hooks' marks. The middle of a longer string, such as an image, is cut. */
const LONGEST_STRING = 1024;

export type Piece = { text: string } | { control: string };

/** Splits a program's output into text and control strings. No piece ends inside a sequence. */
export class SequenceReader {
  #held = "";

  *read(chunk: string): Generator<Piece> {
    const all = this.#held + chunk;
    const unfinished = UNFINISHED.exec(all)?.[0] ?? "";
    this.#held =
      unfinished.length > LONGEST_STRING
        ? unfinished.slice(0, LONGEST_STRING) + unfinished.slice(-1)
        : unfinished;
    // A string may be cancelled by the sequence that is held, so the search sees its first character.
    const end = all.length - unfinished.length;
    let at = 0;
    for (const { 0: whole, 1: control = "", index } of all
      .slice(0, end + 1)
      .matchAll(CONTROL_STRING)) {
      if (index > at) yield { text: wellFormed(all.slice(at, index)) };
      yield { control };
      at = index + whole.length;
    }
    if (end > at) yield { text: wellFormed(all.slice(at, end)) };
  }
}

/** A sequence that was broken off could join later text, and so become a control string after all. */
function wellFormed(text: string): string {
  return text
    .replace(ONE_CHARACTER_OPENERS, "\ufffd")
    .replace(SEQUENCE, (whole, final, otherFinal) => (final || otherFinal ? whole : ""));
}

export function withoutSequences(text: string): string {
  return text.replace(SEQUENCE, "");
}

/** The host answers these itself, so that a program gets one answer however many are watching. */
export function withoutQueries(text: string): string {
  return text.replace(QUERY, "");
}

/** A whole text with neither control strings nor other sequences. */
export function withoutEscapes(text: string): string {
  return withoutSequences(text.replaceAll("\x9b", "\x1b[").replace(CONTROL_STRING, ""));
}
