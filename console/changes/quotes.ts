import { shorten } from "../../shared/text.ts";
import type { PatchLine } from "../content/patch-lines.ts";

/** Quotes are cut to this length, since a minified file is all one line. */
const MAX_QUOTE_LENGTH = 500;
const NOTES = { added: " (added)", removed: " (removed)", same: "", gap: "" };

/** One line of a message, which says where the code is from. */
export function quoteOf(path: string, { kind, number, text }: PatchLine): string {
  const quote = `> ${path}:${number}${NOTES[kind]}: ${shorten(text.trim(), MAX_QUOTE_LENGTH)}`;
  return quote.replace(/[\r\n]/g, " ").trimEnd();
}

export function quotesIn(message: string): Set<string> {
  return new Set(message.split("\n").filter((line) => /^> .+:\d+( \(\w+\))?:/.test(line)));
}

/** Adds the quote at the end, with room to write under it, or takes it out if it is there. */
export function toggleQuote(message: string, quote: string): string {
  const lines = message.split("\n");
  if (lines.includes(quote))
    return lines
      .filter((line) => line !== quote)
      .join("\n")
      .trimStart();
  const written = message.trimEnd();
  if (written === "") return `${quote}\n\n`;
  const followsQuote = written.split("\n").at(-1)?.startsWith("> ");
  return `${written}${followsQuote ? "\n" : "\n\n"}${quote}\n\n`;
}
