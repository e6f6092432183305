import { structuredPatch } from "diff";
import type { ToolCallFields } from "../runner/node-client.ts";
import { isRecord } from "../shared/json.ts";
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
    const [before, after] = [String(item.oldText ?? ""), String(item.newText ?? "")];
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
    return [style.dim(clean(String(item.path))), ...shown];
  });
}

/** What a call would do, in full: its diff, else its command, else whatever it was given. */
export function requestLines(
  call: ToolCallFields,
  clean: (text: string) => string,
  style: Style,
): string[] {
  const diff = diffLines(call, clean, style);
  if (diff.length > 0) return diff;
  const { input, output } = call;
  const command = isRecord(input) ? input.command : undefined;
  if (typeof command === "string") return clean(`$ ${command}`).split("\n");
  const given =
    isRecord(input) && Object.keys(input).length > 0 ? JSON.stringify(input, null, 2) : output;
  return given ? clean(given).split("\n") : [];
}
