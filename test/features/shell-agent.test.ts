import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { script } from "../support/follower.ts";
import { Stack } from "../support/stack.ts";

const KEY = "a-key-that-the-agent-has";
const configWith = (agent_shell) => ({
  config: { allow: ["shell"], pass_env: ["SOME_API_KEY"], experimental: { agent_shell } },
});

let stack;
beforeAll(async () => {
  stack = await Stack.start({ ...configWith(false), env: { SOME_API_KEY: KEY } });
});
afterAll(() => stack?.stop());

const run = (command) => script({ tool: { name: "assistant_shell_run", args: { command } } });
const listed = async () =>
  (await stack.client.describe()).tools.assistant.tools.includes("assistant_shell_run");

test("switched on while the runner runs, the agent shares the person's shell, by their leave", async () => {
  expect(await listed()).toBe(false);
  stack.configure(configWith(true));
  await eventually(listed);

  const session = await stack.session();
  await stack.client.shell.run(session.id, { command: "mine=42" });
  const { path } = stack.barrier();
  const command = `touch '${path}'; echo $mine $SOME_API_KEY`;
  async function answered(option) {
    const turn_id = await session.send(run(command));
    const asked = await session.sees("permission_asked", { turn_id });
    expect(asked.tool_call).toMatchObject({ kind: "execute", input: { command } });
    await stack.client.answer(session.id, asked.permission_id, option);
    return (await session.ends(turn_id)).text;
  }
  expect(await answered("deny")).toMatch(/^refused: Permission was refused/);
  expect(existsSync(path)).toBe(false);
  expect(JSON.parse(await answered("allow"))).toMatchObject({ output: "42 [masked]\n" });
  expect(existsSync(path)).toBe(true);

  expect((await session.turn(run(`echo ${KEY}`))).text).toMatch(/^refused: .*credential/);
  expect(session.all("permission_asked")).toHaveLength(2);
});
