import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { agent, Rig } from "./rig.ts";

let rig;

beforeEach(() => {
  rig = new Rig();
  return rig.start();
});
afterEach(() => rig.stop());

const toolsOffered = (task) => task.requests[0].tools.map((it) => it.function.name);

function portOf({ pid }) {
  const listening = execFileSync("ss", ["-Hltnp"], { encoding: "utf8" }).split("\n");
  return /127\.0\.0\.1:(\d+)/.exec(listening.find((it) => it.includes(`pid=${pid},`)))[1];
}

test("keeps what the person's own rules deny, and asks about what they allow", async () => {
  const bash = { "touch *": "allow", "mkdir *": "deny" };
  rig.writeHome({ ".config/opencode/config.json": JSON.stringify({ permission: { bash } }) });
  const project = JSON.stringify({ permission: { edit: "deny" } });
  writeFileSync(join(rig.stack.workspace, "opencode.json"), project);
  const session = await rig.session();

  const [allowed, denied] = [rig.newFile(), rig.newFile()];
  const task = rig.model.task(
    agent.shell(`touch ${allowed.name}`),
    agent.shell(`mkdir ${denied.name}`),
  );
  const { asks, calls } = await rig.turn(session, task);
  expect(asks.map((it) => it.tool_call.name)).toEqual([`touch ${allowed.name}`]);
  expect(calls.map((it) => it.status)).toEqual(["completed", "failed"]);
  expect([allowed.path, denied.path].map(existsSync)).toEqual([true, false]);
  expect(toolsOffered(task)).toContain("read");
  expect(toolsOffered(task)).not.toContain("write");
});

test("makes no edit in plan mode, even where every ask is approved", async () => {
  const session = await rig.session({ config: { mode: "plan" } });
  const { path } = rig.newFile();
  await rig.turn(session, rig.model.task(agent.write(path, "hello\n")));
  expect(existsSync(path)).toBe(false);

  await rig.stack.client.configure(session.id, "mode", "build");
  await rig.turn(session, rig.model.task(agent.write(path, "hello\n")));
  expect(existsSync(path)).toBe(true);
});

test("serves its own API only to the holder of a password that is masked", async () => {
  const session = await rig.session();
  const task = rig.model.task(agent.shell("printenv OPENCODE_SERVER_PASSWORD"));
  const { calls } = await rig.turn(session, task);
  expect(calls[0].output.trim()).toBe("[masked]");

  const [password] = /\b[0-9a-f]{48}\b/.exec(JSON.stringify(task.requests.at(-1).messages));
  const url = `http://127.0.0.1:${portOf(rig.stack.agentOf(session))}/session`;
  const authorization = `Basic ${btoa(`opencode:${password}`)}`;
  expect((await fetch(url)).status).toBe(401);
  const listed = await (await fetch(url, { headers: { authorization } })).json();
  expect(listed).toMatchObject([{ id: session.all("session_opened")[0].acp_session_ref }]);
});

test("with settings that it cannot read, does not start, and says why", async () => {
  writeFileSync(join(rig.stack.workspace, "opencode.json"), '{"permission": 5}');
  const end = await rig.turn(await rig.session(), rig.model.task());
  expect(end).toMatchObject({ type: "turn_failed", code: "harness_failed" });
  expect(end.message).toContain("opencode.json");
});
