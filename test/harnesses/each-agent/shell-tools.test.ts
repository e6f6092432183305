import { readFileSync, writeFileSync } from "node:fs";
import { parse, stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../../support/eventually.ts";
import { agent, Rig } from "../rig.ts";

const TOOL = "assistant_shell_run";
const behaviour = agent.mcpCalls
  ? "runs a command in the session's shell, once a person allows it"
  : "works without the shell's tools, as it takes no MCP servers";

test(behaviour, async () => {
  const rig = new Rig();
  const { stack, model } = rig;
  onTestFinished(() => rig.stop());
  await rig.start();
  const config = parse(readFileSync(stack.configFile, "utf8"));
  const switchedOn = { allow: ["shell"], experimental: { agent_shell: true } };
  writeFileSync(stack.configFile, stringify({ ...config, ...switchedOn }));
  await eventually(async () =>
    (await stack.client.describe()).tools.assistant.tools.includes(TOOL),
  );

  const session = await rig.session();
  await stack.client.shell.run(session.id, { command: "mine=knot" });
  const input = { command: "echo reef-$mine" };
  const calls = agent.mcpCalls?.("assistant", TOOL);
  const task = model.task(...(calls?.with(-1, [calls.at(-1)[0], input]) ?? []));
  const { asks, stop_reason } = await rig.turn(session, task);
  expect(stop_reason).toBe("end_turn");
  const { messages, tools } = task.requests.at(-1);
  if (calls) {
    expect(asks.at(-1).tool_call).toMatchObject({ name: "Run in the session's shell", input });
    expect(JSON.stringify(messages)).toContain("reef-knot");
  } else {
    expect(tools.map((it) => it.function.name).sort()).toEqual(["bash", "edit", "read", "write"]);
  }
});
