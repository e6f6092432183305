import { Lexer, type Token } from "marked";
import remend from "remend";

/** More text can still change the last block, and can join it to the one before, as in a list. */
const OPEN_BLOCKS = 2;

/** Parses Markdown that grows at its end. Finished blocks are parsed once and keep their identity. */
export class MarkdownBlocks {
  #closedText = "";
  #closedBlocks: Token[] = [];

  /** Marks left open by the last words so far, such as `**`, are read as if they were closed. */
  growing(markdown: string): Token[] {
    const text = markdown.replace(/\r\n?/g, "\n");
    if (!text.startsWith(this.#closedText)) [this.#closedText, this.#closedBlocks] = ["", []];
    const tail = text.slice(this.#closedText.length);
    const tokens = Lexer.lex(tail);
    const blocks = tokens.filter(({ type }) => type !== "space");
    const firstOpen = blocks.at(-OPEN_BLOCKS);
    const done = tokens.slice(0, firstOpen ? tokens.indexOf(firstOpen) : 0);
    const doneText = done.map(({ raw }) => raw).join("");
    // The lexer drops some text, such as a repeated link definition. Then no block is cached.
    if (tail.startsWith(doneText)) {
      this.#closedText += doneText;
      this.#closedBlocks = [...this.#closedBlocks, ...done];
    }
    const open = text.slice(this.#closedText.length);
    const closed = remend(open, { linkMode: "text-only", katex: false, htmlTags: false });
    return [...this.#closedBlocks, ...Lexer.lex(closed)];
  }

  /** Parsed as one, since a link may be defined far from where it is used. */
  finished(markdown: string): Token[] {
    return Lexer.lex(markdown);
  }
}
