import { readFileSync, statSync } from "node:fs";
import { parseDocument } from "yaml";
import { isRecord } from "../../shared/json.ts";
import { formatBytes } from "../../shared/limits.ts";
import { MAX_DEFINITION_BYTES, MAX_FRONT_MATTER_BYTES } from "../../shared/limits-plugins.ts";
import { exceeds } from "../../shared/text.ts";
import { hasCode } from "../system/files.ts";

/** What is wrong with a file. Whoever catches it knows which. */
export class FileProblem extends Error {
  override readonly name = "FileProblem";
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** The text of a manifest, a skill or a command, with plain line ends. */
export function readDefinition(path: string): string {
  const stats = statSync(path);
  // Reading a pipe would never end.
  if (!stats.isFile()) throw new FileProblem("It is not a regular file.");
  if (stats.size > MAX_DEFINITION_BYTES) {
    throw new FileProblem(`It is over the limit of ${formatBytes(MAX_DEFINITION_BYTES)}.`);
  }
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    return text.replace(/\r\n?/g, "\n");
  } catch (error) {
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
    throw new FileProblem("It is not UTF-8 text. Save it as UTF-8.");
  }
}

export interface Markdown {
  /** Every scalar is a string, so that `name: 2048` and `name: no` are names. */
  fields: Record<string, unknown>;
  body: string;
}

const FENCE = /^---[ \t]*$/;
/**
 * People write these two as prose, which YAML would refuse or cut: `Use when: …`, `Fix #12`,
 * `[file] [line]`. Agents take that, so a value that is unquoted and on one line is taken as it is.
 */
const PROSE = /^(description|argument-hint):[ \t]+([^\s"'|>].*)$(?!\n+[ \t]+[^\s#])/gm;

/** A Markdown file's YAML front matter, which it may lack, and the rest. */
export function parseMarkdown(text: string): Markdown {
  const lines = text.split("\n");
  const opening = lines.findIndex((line) => line.trim() !== "");
  if (!FENCE.test(lines[opening] ?? "")) return { fields: {}, body: text.trim() };
  const closing = lines.findIndex((line, at) => at > opening && FENCE.test(line));
  if (closing === -1) throw new FileProblem("Its front matter has no closing `---`.", opening + 1);
  return {
    fields: parseFields(lines.slice(opening + 1, closing).join("\n"), opening + 1),
    body: lines
      .slice(closing + 1)
      .join("\n")
      .trim(),
  };
}

function parseFields(yaml: string, linesBefore: number): Markdown["fields"] {
  if (exceeds(yaml, MAX_FRONT_MATTER_BYTES)) {
    const limit = formatBytes(MAX_FRONT_MATTER_BYTES);
    throw new FileProblem(`Its front matter is over the limit of ${limit}.`);
  }
  // Text copied from a web page has no-break spaces, which YAML takes for letters.
  const quoted = yaml
    .replaceAll("\u00a0", " ")
    .replace(PROSE, (_, key, value) => `${key}: ${JSON.stringify(value.trim())}`);
  const document = parseDocument(quoted, { schema: "failsafe", prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const line = linesBefore + quoted.slice(0, error.pos[0]).split("\n").length;
    throw new FileProblem(`Its front matter is not valid YAML: ${error.message}.`, line);
  }
  const fields: unknown = document.toJS() || {};
  if (isRecord(fields)) return fields;
  throw new FileProblem("Its front matter should be lines of `key: value`.", linesBefore + 1);
}
