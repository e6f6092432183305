import { isDeepStrictEqual } from "node:util";
import { TomlError } from "smol-toml";
import { isRecord } from "../../shared/json.ts";
import { readToml } from "./config.ts";

/** One key of one top-level table. Both names are plain words. `null` removes the key. */
export interface Edit {
  section: string;
  key: string;
  value: number | boolean | null;
}

/** A pattern, and what to put where it matches. */
type Rewrite = [pattern: string, replace: (match: RegExpExecArray) => string];

/** A number or a boolean, however TOML may spell it. */
const SCALAR = "[\\w.+-]+";
const GAP = "[ \\t]*";
const REST_OF_LINE = "[^\\r\\n]*";

/**
 * The text with that one change, and every comment, space and line ending as it was. Patterns only
 * propose places: the parser confirms that the result says what it should, and nothing else.
 * Null if no place does.
 */
export function editToml(text: string, edit: Edit): string | null {
  const { section, key, value } = edit;
  const before = meaningOf(text, section);
  const { [key]: old, ...others } = isRecord(before?.[section]) ? before[section] : {};
  const wanted = { ...before, [section]: value === null ? others : { ...others, [key]: value } };
  if (isDeepStrictEqual(before, wanted)) return text;
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  for (const [pattern, replace] of rewritesFor(edit, old !== undefined, newline)) {
    for (const match of text.matchAll(new RegExp(pattern, "g"))) {
      const after = text.slice(match.index + match[0].length);
      const proposed = text.slice(0, match.index) + replace(match) + after;
      if (isDeepStrictEqual(meaningOf(proposed, section), wanted)) return proposed;
    }
  }
  return null;
}

/** A table can be written under a `[header]`, with dotted keys, or inline between braces. */
function rewritesFor({ section, key, value }: Edit, isSet: boolean, newline: string): Rewrite[] {
  const named = (name: string): string => `["']?${name}["']?${GAP}`;
  const lineStart = `(?<=^\\uFEFF?|\\n)(?<indent>${GAP})`;
  const dotted = `${named(section)}\\.${GAP}`;
  const assigned = `${named(key)}=${GAP}`;
  if (value === null) {
    const line = `${lineStart}(?:${dotted})?${assigned}${SCALAR}${GAP}`;
    return [
      [`${line}(?:\\r?\\n|$)`, () => ""],
      [`${line}(?=#)`, ({ groups }) => groups?.indent ?? ""],
      [`${assigned}${SCALAR}${GAP},${GAP}`, () => ""],
      [`,?${GAP}${assigned}${SCALAR}`, () => ""],
    ];
  }
  // Without an exponent it would be an integer, which the parser refuses past 2^53.
  const spelled =
    Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER ? Number(value).toExponential() : value;
  if (isSet) return [[`(${assigned})${SCALAR}`, ([, start]) => `${start}${spelled}`]];
  const pair = `${key} = ${spelled}`;
  const header = `${lineStart}\\[${GAP}${named(section)}\\]${REST_OF_LINE}`;
  // Comments after the last key are left where they are, since they may be about what follows.
  const keys = `(?:(?:\\r?\\n${GAP}(?:#${REST_OF_LINE})?)*\\r?\\n(?<last>${GAP})["'\\w]${REST_OF_LINE})*`;
  const table = `[${section}]${newline}${pair}${newline}`;
  return [
    [header + keys, (match) => match[0] + newline + (match.groups?.last ?? "") + pair],
    [`${lineStart}${dotted}${REST_OF_LINE}`, ([line]) => `${line}${newline}${section}.${pair}`],
    [`(${named(section)}=${GAP}\\{)${GAP}\\}`, ([, start]) => `${start} ${pair} }`],
    [`${named(section)}=${GAP}\\{`, ([start]) => `${start} ${pair},`],
    ["$", ({ input }) => separation(input, newline) + table],
  ];
}

/** What must follow a text so that one blank line comes before a new table. */
function separation(text: string, newline: string): string {
  if (text.trim() === "" || text.endsWith(newline + newline)) return "";
  return text.endsWith(newline) ? newline : newline + newline;
}

/** As plain JSON, where a section that is empty and one that is absent are alike. */
function meaningOf(text: string, section: string): Record<string, unknown> | null {
  try {
    return JSON.parse(JSON.stringify({ [section]: {}, ...readToml(text) }));
  } catch (error) {
    if (error instanceof TomlError) return null;
    throw error;
  }
}
