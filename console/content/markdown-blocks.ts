import { Lexer, type Token } from "marked";
import remend from "remend";

/** More text can still change the last block, and can join it to the one before, as in a list. */
const OPEN_BLOCKS = 2;

/** Parses Markdown that grows at its end. Finished blocks are parsed once and keep their identity. */
export class MarkdownBlocks {
  #settledText = "";
  #settled: Token[] = [];

  /** Marks left open by the last words so far, such as `**`, are read as if they were closed. */
  growing(markdown: string): Token[] {
    const text = markdown.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.#settledText)) [this.#settledText, this.#settled] = ["", []];
    const tail = text.slice(this.#settledText.length);
    const tokens = Lexer.lex(tail);
    const blocks = tokens.filter(({ type }) => type !== "space");
    const firstOpen = blocks.at(-OPEN_BLOCKS);
    const done = tokens.slice(0, firstOpen ? tokens.indexOf(firstOpen) : 0);
    const doneText = done.map(({ raw }) => raw).join("");
    // The lexer drops a few things, such as a repeated link definition. Then nothing is settled.
    if (tail.startsWith(doneText)) {
      this.#settledText += doneText;
      this.#settled = [...this.#settled, ...done];
    }
    const open = text.slice(this.#settledText.length);
    const closed = remend(open, { linkMode: "text-only", katex: false, htmlTags: false });
    return [...this.#settled, ...Lexer.lex(closed)];
  }

  /** Parsed as one, since a link may be defined far from where it is used. */
  finished(markdown: string): Token[] {
    return Lexer.lex(markdown);
  }
}
