import { chmodSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { EpochDir } from "../../../runner/epochs/epoch-dir.ts";
import { runnerPaths } from "../../../runner/system/data-dir.ts";
import { isAlive, signal } from "../../../runner/system/processes.ts";
import { eventually } from "../../support/eventually.ts";
import { script } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

let stack;
afterEach(() => stack.stop());

const agents = { scripted: {}, mute: { answersInitialize: false, ignoresStdinClosing: true } };

test("an agent that never answers can be stopped, and holds up no other session", async () => {
  stack = await Stack.start({ agents });
  const [stuck, other] = [await stack.session({ harness: "mute" }), await stack.session()];
  const turn = await stuck.send("hello?");
  const agent = await eventually(() => stack.agentOf(stuck));
  expect(await other.turn("hello")).toMatchObject({ text: "You said: hello" });

  expect(await stack.client.close(stuck.id)).toMatchObject({ state: "dormant", activity: "idle" });
  expect(await stuck.ends(turn)).toMatchObject({ stop_reason: "cancelled" });
  await eventually(() => !isAlive(agent));
});

test("an agent that never answers fails by itself", async () => {
  stack = await Stack.start({ agents, config: { timeouts: { start_seconds: 0.5 } } });
  const session = await stack.session({ harness: "mute" });
  expect(await session.turn("hello?")).toMatchObject({
    code: "harness_failed",
    message: "The agent did not answer within 0.5 s.",
  });
  expect(await session.summary()).toMatchObject({ state: "dormant" });
});

test("an idle agent is stopped if it can be resumed, and otherwise left", async () => {
  stack = await Stack.start({
    agents: { scripted: {}, forgets: { restore: "none" } },
    config: { timeouts: { idle_minutes: 0.005 } },
  });
  const [kept, stopped] = [await stack.session({ harness: "forgets" }), await stack.session()];
  await kept.turn("one");
  await stopped.turn("one");
  expect(await stopped.becomes({ state: "dormant" })).toMatchObject({
    reason: expect.stringContaining("nothing to do"),
  });
  expect(await stopped.turn(script({ sleep: 700 }, { say: "two" }))).toMatchObject({ text: "two" });
  expect(await kept.summary()).toMatchObject({ state: "live" });
});

test("a program that is not on the runner's PATH is named, with where the runner looked", async () => {
  stack = await Stack.start({
    config: { harnesses: { elsewhere: { command: ["my-agent", "--acp"] } } },
  });
  const program = join(stack.folder("bin"), "my-agent");
  writeFileSync(program, "#!/bin/sh\n");
  chmodSync(program, 0o755);
  const ran = await stack.run(["run", "hi", "--harness", "elsewhere"], {
    env: { PATH: `${stack.folder("bin")}:${stack.env.PATH}` },
  });
  expect(ran.code).toBe(1);
  expect(ran.stderr).toContain(
    `(my-agent --acp). The runner did not find "my-agent" on its PATH (${stack.env.PATH}).`,
  );
});

test("the agent, the data and the workspace may all have spaces and accents in their paths", async () => {
  stack = new Stack();
  const link = join(stack.folder("mes agents"), "l'agent é.mjs");
  symlinkSync(join(import.meta.dirname, "../../support/scripted-agent.mjs"), link);
  stack.configure({
    config: {
      harnesses: {
        scripted: {
          command: ["node", link, JSON.stringify({ record: join(stack.root, "scripted.record") })],
        },
      },
    },
  });
  await stack.startServer();
  await stack.startRunner();
  const workdir = stack.folder("work space/sous dossier é");
  const session = await stack.session({ workdir: "sous dossier é" });
  expect(await session.turn("bonjour")).toMatchObject({ text: "You said: bonjour" });
  expect(stack.record()).toContainEqual(expect.objectContaining({ started: true, cwd: workdir }));
});

test("sessions and browsing stay within the roots, whatever links lead out", async () => {
  stack = await Stack.start();
  stack.folder("work space/app");
  symlinkSync(stack.home, join(stack.workspace, "way out"));
  const [{ id }] = (await stack.client.describe()).runners;
  for (const path of ["way out", "..", stack.home]) {
    await expect(stack.session({ workdir: path })).rejects.toMatchObject({
      type: "Forbidden",
      message: expect.stringContaining(stack.workspace),
    });
    await expect(stack.client.browse(id, path)).rejects.toMatchObject({ type: "Forbidden" });
  }
  await expect(stack.session({ workdir: "absent" })).rejects.toMatchObject({
    type: "InvalidRequest",
  });
  expect(await stack.client.browse(id)).toEqual({
    path: stack.workspace,
    parent: null,
    directories: ["app"],
    truncated: false,
  });
  expect(await stack.client.browse(id, "app")).toMatchObject({ parent: stack.workspace });

  // With the runner away the server cannot see the link. The machine has the last word.
  await stack.runner.kill();
  const session = await stack.session({ workdir: "way out" });
  const turn = await session.send("hello");
  await stack.startRunner();
  expect(await session.ends(turn)).toMatchObject({
    code: "harness_failed",
    message: expect.stringContaining("outside the directories"),
  });
  expect(stack.record()).toEqual([]);
});

test("an account's variables are read from the runner's, and checked at creation", async () => {
  const accounts = {
    work: { env: { PROFILE: "WORK_PROFILE" } },
    home: { env: { PROFILE: "HOME_PROFILE" } },
  };
  stack = await Stack.start({
    config: { harnesses: { scripted: { accounts } } },
    env: { WORK_PROFILE: "office" },
  });
  await expect(stack.session({ account: "home" })).rejects.toMatchObject({
    type: "AccountEnvironmentAbsent",
    details: { missing: ["HOME_PROFILE"] },
  });
  const session = await stack.session({ account: "work" });
  expect(
    await session.turn(script({ sayEnv: "PROFILE" }, { sayEnv: "WORK_PROFILE" })),
  ).toMatchObject({ text: "PROFILE=office;WORK_PROFILE=unset;" });
});

test("past the limit of live agents a start is refused, naming it, until one stops", async () => {
  stack = await Stack.start({ config: { limits: { live_agents: 1 } } });
  const [first, second] = [await stack.session(), await stack.session()];
  await first.turn("one");
  expect(await second.turn("two")).toMatchObject({
    code: "harness_failed",
    message: expect.stringContaining("limited to 1 live agents"),
  });
  await stack.client.close(first.id);
  await eventually(() => !stack.keeperOf(first));
  expect(await second.turn("two")).toMatchObject({ stop_reason: "end_turn" });
});

test("a runner stays responsive while a keeper that has removed its directory is still exiting", async () => {
  stack = await Stack.start();
  const session = await stack.session();
  await session.turn("hello");
  const { runner } = await session.summary();
  // At each connection the server repeats its start, and the runner looks over its epochs.
  async function reconnect() {
    await stack.killServer();
    await stack.startServer();
    await eventually(() => stack.client.browse(runner).catch(() => null));
  }
  await reconnect();
  const [dir] = EpochDir.all(runnerPaths(stack.data).epochs);
  const keeper = dir.keeper();
  signal(keeper, "SIGSTOP");
  try {
    dir.remove();
    await reconnect();
    expect((await stack.client.describe()).runners).toMatchObject([{ online: true }]);
  } finally {
    signal(keeper, "SIGCONT");
  }
});
