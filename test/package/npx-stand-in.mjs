// Stands in for `npx wrangler`. It keeps a Worker's secret, and what it was asked, in the file STATE.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";

const args = process.argv.slice(process.argv.findIndex((arg) => arg.startsWith("wrangler@")) + 1);
const state = JSON.parse(readFileSync(process.env.STATE, "utf8"));
const command = args.join(" ");
state.calls.push(command);

if (command.startsWith("deploy")) {
  state.deployed = ["wrangler.toml", "dist/worker.js", "dist/console/index.html"].every((file) =>
    existsSync(file),
  );
  const line = { type: "deploy", version: 1, targets: ["https://longline.invalid"] };
  appendFileSync(
    process.env.WRANGLER_OUTPUT_FILE_PATH,
    `{"type":"wrangler-session"}\n${JSON.stringify(line)}\n`,
  );
} else if (command.startsWith("secret list")) {
  const secrets = state.secret ? [{ name: "LONGLINE_OWNER_TOKEN", type: "secret_text" }] : [];
  console.log(`A notice [for you]\n${JSON.stringify(secrets, null, "  ")}`);
} else if (command.startsWith("secret put LONGLINE_OWNER_TOKEN"))
  state.secret = readFileSync(0, "utf8");

writeFileSync(process.env.STATE, JSON.stringify(state));
process.exit(state.failing && command.startsWith(state.failing) ? 1 : 0);
