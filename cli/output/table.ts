import { oneLine, stdout } from "./terminal.ts";

/** Rows as lines whose columns align. Each cell is made one line of plain text. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function printTable(heading: readonly string[], rows: readonly (readonly string[])[]): void {
  const [first = "", ...rest] = aligned([heading, ...rows]);
  stdout.line(stdout.style.dim(first));
  for (const line of rest) stdout.line(line);
}
