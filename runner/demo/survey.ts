import { readdir, readFile, stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { counted } from "../../shared/counted.ts";
import { shorten } from "../../shared/text.ts";

const MOST_NAMES = 40;
const MOST_KINDS = 5;
const EXCERPT_LINES = 12;
const LARGEST_README_BYTES = 1_000_000;

export interface Survey {
  folders: string[];
  files: string[];
}

export async function survey(cwd: string): Promise<Survey> {
  const entries = (await readdir(cwd, { withFileTypes: true })).filter(
    (it) => !it.name.startsWith("."),
  );
  const names = (wantFolders: boolean): string[] =>
    entries.flatMap((it) => (it.isDirectory() === wantFolders ? it.name : [])).sort();
  return { folders: names(true), files: names(false) };
}

export function listing({ folders, files }: Survey): string {
  const names = [...folders.map((name) => `${name}/`), ...files];
  const more = names.length > MOST_NAMES ? [`… and ${names.length - MOST_NAMES} more`] : [];
  return [...names.slice(0, MOST_NAMES), ...more].join("\n") || "(empty)";
}

/** A file's text, or null if it is missing or too large to be worth reading. */
export async function readSmall(path: string): Promise<string | null> {
  const found = await stat(path).catch(() => null);
  return found?.isFile() && found.size <= LARGEST_README_BYTES ? readFile(path, "utf8") : null;
}

export async function readmeExcerpt(
  cwd: string,
  { files }: Survey,
): Promise<{ path: string; text: string } | null> {
  const name = files.find((file) => /^readme(\.|$)/i.test(file));
  const text = name && (await readSmall(join(cwd, name)));
  if (!name || !text) return null;
  return { path: join(cwd, name), text: shorten(text.split("\n", EXCERPT_LINES).join("\n"), 2000) };
}

/** What was found, as Markdown. */
export function findings({ folders, files }: Survey): string {
  const counts = new Map<string, number>();
  for (const file of files) {
    const kind = extname(file).replace(/[^\w.]/g, "") || "no extension";
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const rows = [...counts].sort(([, a], [, b]) => b - a).slice(0, MOST_KINDS);
  const table = [
    "| Kind | Files |",
    "| --- | ---: |",
    ...rows.map(([kind, count]) => `| \`${kind}\` | ${count} |`),
  ];
  const total = `The top level holds **${counted(files.length, "file")}** and **${counted(folders.length, "folder")}**.`;
  return [total, ...(rows.length > 0 ? [table.join("\n")] : [])].join("\n\n");
}
