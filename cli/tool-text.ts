import { structuredPatch } from "diff";
import type { ToolCallFields } from "../runner/node-client.ts";
import { isRecord, textOf } from "../shared/json.ts";
import type { Style } from "./terminal.ts";

const DIFF_CONTEXT_LINES = 2;
const DIFF_DEADLINE_MS = 1000;

/** A tool call's file changes as lines of a diff. `clean` makes each line safe to print. */
export function diffLines(
  call: ToolCallFields,
  clean: (text: string) => string,
  style: Style,
): string[] {
  return (call.content ?? []).flatMap((item) => {
    if (!isRecord(item) || item.type !== "diff") return [];
    const [before, after] = [textOf(item.oldText), textOf(item.newText)];
    const options = {
      context: DIFF_CONTEXT_LINES,
      timeout: DIFF_DEADLINE_MS,
      stripTrailingCr: true,
    };
    const hunks = structuredPatch("", "", before, after, "", "", options)?.hunks;
    const lines = hunks?.flatMap((hunk, at) => (at === 0 ? hunk.lines : ["…", ...hunk.lines])) ?? [
      ...before.split("\n").map((line) => `-${line}`),
      ...after.split("\n").map((line) => `+${line}`),
    ];
    const colours: Record<string, Style["red"]> = { "+": style.green, "-": style.red };
    const colour = (line: string): string => colours[line.charAt(0)]?.(line) ?? line;
    const shown = lines.filter((line) => !line.startsWith("\\")).map((line) => colour(clean(line)));
    return [style.dim(clean(textOf(item.path))), ...shown];
  });
}

/** What a call would do, in full: its command, its other input, and its diff. */
export function requestLines(
  call: ToolCallFields,
  clean: (text: string) => string,
  style: Style,
): string[] {
  const diff = diffLines(call, clean, style);
  const { command, ...others } = isRecord(call.input) ? call.input : { input: call.input };
  // An edit's input says again what its diff shows.
  const rest = diff.length > 0 && command === undefined ? [] : Object.entries(others);
  const lines = [
    ...(command === undefined ? [] : [clean(`$ ${textOf(command)}`)]),
    ...rest.flatMap(([name, value]) =>
      value === undefined ? [] : clean(`${name}: ${textOf(value)}`),
    ),
    ...diff,
  ];
  return lines.length > 0 || !call.output ? lines : [clean(call.output)];
}
