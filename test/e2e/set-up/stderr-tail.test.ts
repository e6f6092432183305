import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { launchVariables } from "../../../runner/acp/launch-variables.ts";
import { Masker } from "../../../runner/acp/masker.ts";
import { start } from "../../../runner/mcp/probe.ts";
import { traitsOf } from "../../../shared/catalogue.ts";

/** `ESC 7` saves the cursor, and the `h` after it is text. */
const PRINTED = "\x1b7host \x1b[31mnot found\x1b[0m\x1b]0;a title\x07";
const FAILS = ["-e", `console.error(${JSON.stringify(PRINTED)}); process.exitCode = 1`];

test("an agent that cannot print its settings is quoted whole, without its escapes", async () => {
  const launching = launchVariables({
    program: process.execPath,
    args: [...FAILS, "acp"],
    cwd: tmpdir(),
    env: {},
    mark: crypto.randomUUID(),
    traits: traitsOf("opencode"),
    masker: new Masker([]),
    deadlineMs: 60_000,
  });
  await expect(launching).rejects.toThrow(/\(debug config\)\.\nhost not found$/);
});

test("so is an MCP server that stops without answering", async () => {
  const entry = { transport: "stdio", command: process.execPath, args: FAILS, env: {}, cwd: null };
  await expect(start(entry, tmpdir(), {}, new Masker([]))).rejects.toThrow(/\nhost not found$/);
});
