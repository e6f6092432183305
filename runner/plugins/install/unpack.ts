import { createWriteStream } from "node:fs";
import { mkdir, realpath, symlink, unlink } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import { LonglineError, onOffer } from "../../../shared/errors.ts";
import { MAX_LIST_ITEMS, MAX_PLUGIN_BYTES, MAX_PLUGIN_FILES } from "../../../shared/limits.ts";
import { isWithin } from "../../config/roots.ts";
import { hasCode } from "../../system/files.ts";
import { MANIFESTS } from "../store/manifest.ts";
import { type Item, tooManyBytes, tooManyFiles } from "./items.ts";

/** Writes the one plugin among `items` to `target`. Returns the links that it left out. */
export async function unpack(
  items: Item[],
  subdirectory: string | null,
  target: string,
): Promise<string[]> {
  const prefix = choosePlugin(items, subdirectory);
  const own = items
    .filter(({ path }) => path.startsWith(prefix))
    .map((item) => ({ ...item, path: item.path.slice(prefix.length) }));
  const bytes = own.reduce((sum, item) => sum + (item.kind === "file" ? item.size : 0), 0);
  if (bytes > MAX_PLUGIN_BYTES) throw tooManyBytes();

  // Every folder and file is made before any link, so nothing can be written through one.
  for (const folder of foldersOf(own)) await mkdir(join(target, folder), { recursive: true });
  for (const item of own) {
    if (item.kind !== "file") continue;
    const options = { flags: "wx", mode: item.executable ? 0o755 : 0o644 };
    const writing = pipeline(item.content(), createWriteStream(join(target, item.path), options));
    await refuseDuplicate(item, writing);
  }
  const links = own.filter((item) => item.kind === "link");
  for (const link of links)
    await refuseDuplicate(link, symlink(await link.target(), join(target, link.path)));
  return removeStrays(links, target);
}

/** An archive need not list its folders, so those that its paths imply count against the limit. */
function foldersOf(items: Item[]): Set<string> {
  const folders = new Set(["."]);
  for (const { kind, path } of items) {
    let folder = kind === "folder" ? path : dirname(path);
    for (; !folders.has(folder); folder = dirname(folder)) folders.add(folder);
    if (folders.size > MAX_PLUGIN_FILES) throw tooManyFiles();
  }
  return folders;
}

async function refuseDuplicate({ path }: Item, writing: Promise<void>): Promise<void> {
  await writing.catch((cause) => {
    throw hasCode(cause, "EEXIST") ? new Error(`It holds ${path} twice.`, { cause }) : cause;
  });
}

/** Where a link leads is known only once all are there, since one may go through another. */
async function removeStrays(links: Item[], target: string): Promise<string[]> {
  const root = await realpath(target);
  const strays: string[] = [];
  for (const { path } of links) {
    const real = await realpath(join(target, path)).catch(() => null);
    if (real === null || !isWithin(root, real)) strays.push(path);
  }
  for (const path of strays) await unlink(join(target, path));
  return strays;
}

/** The start of the plugin's paths. An archive often wraps it in a folder, and may hold several. */
function choosePlugin(items: Item[], subdirectory: string | null): string {
  const all = pluginPrefixes(items);
  if (all.length === 0) {
    const [claude, kimi] = MANIFESTS;
    throw new Error(`It holds no plugin: there is no ${claude.path} or ${kimi.path} in it.`);
  }
  const wanted = posix.join("/", subdirectory ?? "", "/");
  if (all.includes(wanted.slice(1))) return wanted.slice(1);
  const matching = all.filter((prefix) => `/${prefix}`.endsWith(wanted));
  // A plugin may hold others, as examples or as its tests' fixtures.
  const outer: string[] = [];
  for (const prefix of matching) {
    const above = outer.at(-1);
    if (above === undefined || !prefix.startsWith(above)) outer.push(prefix);
  }
  const [only, other] = outer;
  if (only !== undefined && other === undefined) return only;
  const offered = (only ? outer : all).slice(0, MAX_LIST_ITEMS).map((it) => it.slice(0, -1) || ".");
  const problem = only
    ? `The source holds ${outer.length} plugins. Choose one as the subdirectory.`
    : `subdirectory: there is no plugin in "${subdirectory}".`;
  throw new LonglineError("InvalidRequest", `${problem} ${onOffer(offered)}`, { offered });
}

function pluginPrefixes(items: Item[]): string[] {
  const prefixes = items.flatMap(({ path }) => {
    const manifest = MANIFESTS.find((it) => `/${path}`.endsWith(`/${it.path}`));
    return manifest && !path.includes("node_modules/") ? path.slice(0, -manifest.path.length) : [];
  });
  return [...new Set(prefixes)].sort();
}
