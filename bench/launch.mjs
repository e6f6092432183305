// Installs the peers into this folder, then runs the benchmark. Node 20 cannot run TypeScript, so Vite loads it.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

if (!existsSync(here("node_modules/agents"))) {
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["ci", ...flags], { cwd: here("."), stdio: "inherit" });
}
const { module } = await runnerImport(here("main.ts"));
process.exit(await module.main(process.argv.slice(2)));
