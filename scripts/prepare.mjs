// Builds the package, with the SDK's types, for `npm pack` and for an install from a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// npm also runs this for `npx longline` and `npm link` in a clone, where a server may be running
// from the build that is there.
const onlyLinking = ["exec", "link"].includes(process.env.npm_command) && existsSync("dist/cli.js");
if (!onlyLinking) {
  execSync("node scripts/build.mjs && tsc -p tsconfig.types.json", { stdio: "inherit" });
}
