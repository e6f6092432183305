import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import envPaths from "env-paths";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
const RECORDS = join(PROJECT, "test/releases/recorded");

/** The commits that have been released. Each has a folder that `npm run record-release` wrote. */
export const releases = () => readdirSync(RECORDS);

export const recordOf = (commit, name = "") => join(RECORDS, commit, name);

/** A checkout of that commit, installed from its own lock file and built. It is kept in the cache. */
export function buildRelease(commit) {
  const root = join(envPaths("longline-releases", { suffix: "" }).cache, commit);
  if (!existsSync(root)) {
    const draft = `${root}.${process.pid}`;
    mkdirSync(draft, { recursive: true });
    try {
      const run = (program, ...args) => execFileSync(program, args, { cwd: draft, stdio: "pipe" });
      run("git", "-C", PROJECT, "archive", `--output=${draft}/source.tar`, commit);
      run("tar", "-xf", "source.tar");
      run("npm", "run", "-s", "build");
      renameSync(draft, root);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return buildAt(root);
}

export function buildAt(root) {
  // With `require`, Node loads the bundle as it is, and Vite does not transform it.
  const sdk = (name = "node-client") => createRequire(join(root, "dist/"))(`./${name}.js`);
  return { root, cli: join(root, "dist/cli.js"), sdk };
}
