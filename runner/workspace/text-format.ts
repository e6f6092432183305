import { diffArrays } from "diff";

/** An editor sees text with `\n` endings and no byte order mark. A save puts back what the file had. */

const BOM = "\ufeff";
const LINE_ENDING = /\r\n|\r|\n/g;
/** Comparing is quadratic in the lines changed. */
const MOST_CHANGED_LINES = 2000;

export function forEditing(stored: string): string {
  return stored.slice(stored.startsWith(BOM) ? 1 : 0).replace(LINE_ENDING, "\n");
}

/** `edited` in the format of `stored`. A new line takes the ending that the file has most of. */
export function formattedLike(stored: string, edited: string): string {
  const mark = stored.startsWith(BOM) ? BOM : "";
  const endings: string[] = stored.match(LINE_ENDING) ?? [];
  const count = (ending: string): number => endings.filter((each) => each === ending).length;
  const usual = ["\n", "\r\n", "\r"].reduce((a, b) => (count(b) > count(a) ? b : a));
  const lines = forEditing(edited).split("\n");
  const isMixed = count(usual) < endings.length;
  const origins = isMixed ? originsOf(forEditing(stored).split("\n"), lines) : [];
  const ended = lines.map((line, at) =>
    at === lines.length - 1 ? line : line + (endings[origins[at] ?? -1] ?? usual),
  );
  return mark + ended.join("");
}

/** For each line of `after`, the line of `before` that it is, or that it was edited from. */
function originsOf(before: string[], after: string[]): (number | null)[] {
  const parts = diffArrays(before, after, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) {
    const places = new Map(before.map((line, at) => [line, at]));
    return after.map((line) => places.get(line) ?? null);
  }
  let next = 0;
  return parts.flatMap(({ added, removed, value }, at) => {
    const start = next;
    if (!added) next += value.length;
    if (removed) return [];
    if (!added) return value.map((_, line) => start + line);
    const replaced = parts[at - 1]?.removed ? (parts[at - 1]?.value.length ?? 0) : 0;
    return value.map((_, line) => (line < replaced ? start - replaced + line : null));
  });
}
