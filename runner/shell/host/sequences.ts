// biome-ignore-all lint/suspicious/noControlCharactersInRegex: escape sequences are this file's subject.

/** A string for the terminal itself (OSC, DCS and their kin), up to its end or to what cancels it. */
const CONTROL_STRING = /\x1b([\]PX^_][^\x07\x18\x1a\x1b]*)(?:\x07|\x1b\\|(?=[\x18\x1a\x1b]))/g;
/** A sequence that has begun and not ended. */
const UNFINISHED = /\x1b(?:[\]PX^_][^\x07\x18\x1a\x1b]*\x1b?|\[[0-?]{0,256}[ -/]{0,4}|[ -/]{0,4})$/;
/** Sequences that a terminal answers by typing: identity, status, window, mode and keyboard queries. */
const QUERY = /\x1b(?:\[[0-?]*(?:[cnt]|\$p)|\[\?u|\[>\d*q|Z)/g;
/** More than any mark. The middle of a longer string, such as an image, is of no use to anybody. */
const LONGEST_STRING = 1024;

export type Piece = { text: string } | { control: string };

/** Parts a program's output into what is drawn and control strings. No piece ends inside a sequence. */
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
      if (index > at) yield { text: all.slice(at, index) };
      yield { control };
      at = index + whole.length;
    }
    if (end > at) yield { text: all.slice(at, end) };
  }
}

/** The host answers these itself, so that a program gets one answer however many are watching. */
export function withoutQueries(text: string): string {
  return text.replace(QUERY, "");
}
