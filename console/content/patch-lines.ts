export interface PatchLine {
  kind: "added" | "removed" | "same" | "gap";
  /** For a gap, the heading that git gives the hunk after it. */
  text: string;
  /** In the file as it is, or for a removed line as it was. */
  number: number;
  /** It is the file's last, and has no line ending. */
  unended: boolean;
}

export const LINE_KINDS: Record<string, PatchLine["kind"]> = {
  "+": "added",
  "-": "removed",
  " ": "same",
};

export function patchLines(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [before, after] = [0, 0];
  for (const line of patch.split(/\r?\n/)) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(line);
    const kind = LINE_KINDS[line.charAt(0)];
    const last = lines.at(-1);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (last || after > 1)
        lines.push({ kind: "gap", text: hunk[3] ?? "", number: after, unended: false });
    } else if (kind) {
      const number = kind === "removed" ? before : after;
      lines.push({ kind, text: line.slice(1), number, unended: false });
      if (kind !== "added") before += 1;
      if (kind !== "removed") after += 1;
    } else if (last && line.startsWith("\\")) last.unended = true;
  }
  return lines;
}
