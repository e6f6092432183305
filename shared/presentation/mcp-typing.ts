import { LonglineError } from "../errors.ts";

/** The parts of an MCP server's entry, as a person types them. */

/** Lines of `NAME=value` or `Name: value`. Empty ones are passed over. */
export function parsePairs(lines: readonly string[], sign: "=" | ":"): Record<string, string> {
  const pairs = lines
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const at = line.indexOf(sign);
      if (at > 0) return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
      // The line is not quoted: it may be a secret, pasted without its name.
      const form = sign === "=" ? "A variable is `NAME=value`." : "A header is `Name: value`.";
      throw new LonglineError("InvalidRequest", form);
    });
  return Object.fromEntries(pairs);
}

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(\s+)|./gs;

/** A command's words, split and unquoted as by a shell. Nothing is expanded. */
export function parseWords(line: string): string[] {
  const words: string[] = [];
  let open = false;
  for (const [, single, double, escaped, bare, space] of line.matchAll(PIECE)) {
    if (escaped === "\n") continue;
    const piece = single ?? double?.replace(/\\(["\\$])/g, "$1") ?? escaped ?? bare;
    if (piece === undefined && space === undefined) {
      throw new LonglineError("InvalidRequest", "The command has a quote that is not closed.");
    }
    if (piece !== undefined) words.push((open ? words.pop() : "") + piece);
    open = piece !== undefined;
  }
  return words;
}
