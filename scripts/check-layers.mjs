// Holds each source folder to its place. A top folder's `layers.json` lists its folders from the
// bottom up, with "." for its own files, and a folder may import only from those before it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** The other top folders that each may import from. */
const TOP_FOLDERS = {
  shared: [],
  worker: ["shared"],
  runner: ["shared"],
  console: ["shared"],
  cli: ["shared", "runner"],
};
const IMPORT = /(?:from |import |import\()"(\.[^"?]+\.(?:tsx?|css))/g;

const mistakes = Object.entries(TOP_FOLDERS).flatMap(([top, allowed]) => {
  if (!existsSync(`${top}/layers.json`)) return [];
  const layers = Object.keys(JSON.parse(readFileSync(`${top}/layers.json`, "utf8")));
  const rankOf = (file) => layers.indexOf(relative(top, dirname(file)) || ".");
  const files = readdirSync(top, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  return files.flatMap((name) => {
    const file = join(top, name);
    if (rankOf(file) < 0) return `${dirname(file)} is not in ${top}/layers.json.`;
    return Array.from(readFileSync(file, "utf8").matchAll(IMPORT)).flatMap(([, path]) => {
      const target = join(dirname(file), path);
      const [targetTop] = target.split("/");
      const isBelow =
        targetTop === top ? rankOf(target) <= rankOf(file) : allowed.includes(targetTop);
      return isBelow ? [] : `${file} imports ${target}, which is not below it.`;
    });
  });
});

for (const mistake of new Set(mistakes)) console.error(mistake);
process.exitCode = mistakes.length > 0 ? 1 : 0;
