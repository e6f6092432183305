import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { runnerOf } from "../../support/mcp-stack.ts";
import { CLI } from "../../support/program.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

let stack;
afterEach(() => stack.stop());

/** Arguments for `sh` that run the CLI where no file can pass 4 KiB, as on a disk that fills. */
const cramped = (...args) => ['ulimit -f 8 && exec "$0" "$@"', process.execPath, CLI, ...args];

test("a secret that does not fit on the disk is refused, and the others stay", async () => {
  stack = new Stack();
  const data = ["--data", stack.data];
  await stack.run(["mcp", "secret", "set", "FIRST", ...data], { input: "kept-secret" });
  const { status, stderr } = spawnSync(
    "sh",
    ["-c", ...cramped("mcp", "secret", "set", "LONG", ...data)],
    {
      env: stack.env,
      input: "x".repeat(12_000),
      encoding: "utf8",
    },
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/secrets\.json.*file too large/)]);
  expect((await stack.run(["mcp", "secret", "list", ...data])).stdout).toBe("FIRST\n");
  expect(readdirSync(stack.paths.mcp)).toEqual(["secrets.json"]);
});

test("a setting that does not fit on the disk is refused, and the config file stays", async () => {
  stack = new Stack();
  const config = `${"# A comment.\n".repeat(1000)}allow = ["extensions"]\n`;
  writeFileSync(stack.configFile, config);
  await stack.startServer();
  const args = ["runner", "--server", stack.url, "--data", join(stack.root, "cramped")];
  const runner = stack.cli(cramped(...args, "--config", stack.configFile), {
    node: "sh",
    cli: "-c",
    env: { LONGLINE_TOKEN: OWNER_TOKEN },
  });
  await runner.prints(/Connected to/);
  const change = stack.client.settings.patch(await runnerOf(stack), {
    timeouts: { idle_minutes: 5 },
  });
  await expect(change).rejects.toThrow(/config\.toml.*file too large/);
  expect(readFileSync(stack.configFile, "utf8")).toBe(config);
});
