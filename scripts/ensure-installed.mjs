// Installs dependencies unless the lock file is the one they were installed from.
// It is what lets `npm start` and `npm test` work alone in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";

const installed = "node_modules/.package-lock.json";
if (
  !existsSync(installed) ||
  statSync(installed).mtimeMs < statSync("package-lock.json").mtimeMs - 5000
) {
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error", {
    stdio: "inherit",
  });
}
