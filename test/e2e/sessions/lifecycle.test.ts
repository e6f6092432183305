import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { identify, isAlive, signal } from "../../../runner/system/processes.ts";
import { eventually } from "../../support/eventually.ts";
import { script, textOf } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

const stack = new Stack();
const [loggedOut, refusesLoad] = [join(stack.root, "logged-out"), join(stack.root, "refuses-load")];

beforeAll(async () => {
  stack.configure({
    agents: {
      scripted: {},
      resumes: { restore: "resume" },
      forgets: { restore: "none" },
      deaf: { ignoresCancel: true },
      locked: { refuseLoadFile: refusesLoad },
      gemini: { loggedOutFile: loggedOut },
    },
    config: { timeouts: { cancel_seconds: 1 } },
  });
  await stack.startServer();
  await stack.startRunner();
});
afterAll(() => stack.stop());

async function killAgent(session, state = "dormant") {
  signal(stack.agentOf(session), "SIGKILL");
  return session.becomes({ state });
}

test.each([
  ["scripted", "session/load"],
  ["resumes", "session/resume"],
])(
  "after %s is killed, the next turn takes it up with %s, and turn one appears once",
  async (harness, method) => {
    const session = await stack.session({ harness });
    await session.turn(script({ say: "one " }));
    expect(await killAgent(session)).toMatchObject({ reason: "The agent was killed (SIGKILL)." });
    await session.turn(script({ say: "two" }));
    expect(textOf(await session.stored())).toBe("one two");
    expect(session.all("session_opened")).toMatchObject([{ resumed: false }, { resumed: true }]);
    expect(stack.received(session, method, harness)).toHaveLength(1);
  },
);

test("an agent that cannot be loaded ends its session when it goes, and is not spawned again", async () => {
  const session = await stack.session({ harness: "forgets" });
  const failed = await session.turn(
    script({ say: "half" }, { stderr: "out of memory" }, { exit: 3 }),
  );
  expect(failed).toMatchObject({
    code: "interrupted",
    text: "half",
    message: expect.stringMatching(/code 3.*out of memory/s),
  });
  await expect(session.send("more")).rejects.toMatchObject({ type: "Ended", status: 409 });
  expect(stack.record("forgets").filter(({ started }) => started)).toHaveLength(1);
});

test("concurrent resumes start one process, and a session never prompted starts anew", async () => {
  const session = await stack.session();
  const summaries = await Promise.all([1, 2, 3, 4].map(() => stack.client.resume(session.id)));
  expect(summaries).toMatchObject(Array(4).fill({ state: "live" }));
  const agent = stack.agentOf(session);
  expect(await stack.client.close(session.id)).toMatchObject({
    state: "dormant",
    reason: "Closed.",
  });
  expect(isAlive(agent)).toBe(false);

  await session.turn("first ever");
  expect(session.all("session_opened")).toMatchObject([{ resumed: false }, { resumed: false }]);
  expect(session.all("epoch_requested")).toHaveLength(2);
});

test("reload is refused mid-turn, and otherwise replaces the process", async () => {
  const session = await stack.session();
  const turn = await session.send(script({ say: "busy" }, { hang: 0 }));
  await session.sees("delta");
  await expect(stack.client.reload(session.id)).rejects.toMatchObject({ type: "Busy" });
  const next = await session.turn("instead", { when_busy: "interrupt" });
  expect([await session.ends(turn), next]).toMatchObject([
    { stop_reason: "cancelled" },
    { text: "You said: instead" },
  ]);

  const before = stack.agentOf(session);
  expect(await stack.client.reload(session.id)).toMatchObject({ state: "live" });
  expect([isAlive(before), isAlive(stack.agentOf(session))]).toEqual([false, true]);
  await session.sees("session_opened", { resumed: true });
});

test("an agent that ignores cancel is killed after the deadline, and the queued prompt runs", async () => {
  const session = await stack.session({ harness: "deaf" });
  const turn = await session.send(script({ say: "la la" }, { hang: 0 }));
  await session.sees("delta");
  const agent = stack.agentOf(session);
  const next = await session.send("next", { when_busy: "interrupt" });
  expect(await session.stored()).toContainEqual(
    expect.objectContaining({ type: "cancel_requested", turn_id: turn }),
  );

  expect(await session.ends(turn)).toMatchObject({ stop_reason: "cancelled" });
  expect(session.all("notice")).toMatchObject([{ code: "cancel_ignored", turn_id: turn }]);
  expect(isAlive(agent)).toBe(false);
  expect(await session.ends(next)).toMatchObject({ text: "You said: next" });
});

test.each([
  ["close", (session) => stack.client.close(session.id)],
  ["end", (session) => stack.client.end(session.id)],
  ["delete", (session) => stack.client.delete(session.id)],
  ["the keeper's death", (session) => signal(stack.keeperOf(session), "SIGKILL")],
])("%s leaves no descendant, not even an orphan that ignores SIGTERM", async (_, stop) => {
  const session = await stack.session();
  await session.turn(
    script({ stubbornGrandchild: {} }, { stubbornGrandchild: { clearEnv: true } }, { say: "left" }),
  );
  const [agent, keeper] = [stack.agentOf(session), stack.keeperOf(session)];
  const left = stack
    .record()
    .filter((it) => it.pid === agent.pid && it.grandchild)
    .map((it) => identify(it.grandchild));
  expect(left.map(isAlive)).toEqual([true, true]);
  await eventually(() => keeper.dir.notedProcesses().some(({ pid }) => pid === left[1].pid));

  await stop(session);
  await eventually(() => !keeper.dir.record());
  expect([agent, ...left].filter(isAlive)).toEqual([]);
  await eventually(() => !isAlive(keeper));
});

test("closing mid-turn cancels every turn", async () => {
  const session = await stack.session();
  const turns = [
    await session.send(script({ ask: {} })),
    await session.send("queued", { when_busy: "queue" }),
  ];
  await session.sees("permission_asked");
  expect(await stack.client.close(session.id)).toMatchObject({
    state: "dormant",
    activity: "idle",
    pending_permissions: 0,
  });
  expect(stack.received(session, "session/cancel")).toHaveLength(1);
  for (const turn of turns)
    expect(await session.ends(turn)).toMatchObject({ stop_reason: "cancelled" });
});

test("a refused load shows the agent's own error, harms nothing, and can be tried again", async () => {
  const session = await stack.session({ harness: "locked" });
  await session.turn(script({ say: "one " }));
  await killAgent(session);
  writeFileSync(refusesLoad, "");
  expect(await session.turn("refused")).toMatchObject({
    code: "harness_failed",
    message: expect.stringContaining("The history file is locked"),
  });
  await expect(stack.client.resume(session.id)).rejects.toMatchObject({
    type: "HarnessFailed",
    message: expect.stringContaining("locked"),
  });
  expect(await session.summary()).toMatchObject({ state: "dormant", reason_code: "load_refused" });

  rmSync(refusesLoad);
  await session.turn(script({ say: "two" }));
  expect(await session.summary()).not.toHaveProperty("reason_code");
  expect(textOf(await session.stored())).toBe("one two");
});

test("a logged-out agent names the command that logs in, at its start or at a prompt", async () => {
  const session = await stack.session({ harness: "gemini" });
  const needsLogin = {
    type: "turn_failed",
    code: "auth_required",
    message: expect.stringContaining("run `gemini`"),
  };
  for (let round = 0; round < 2; round += 1) {
    writeFileSync(loggedOut, "");
    expect(await session.turn("who are you?")).toMatchObject(needsLogin);
    rmSync(loggedOut);
    expect(await session.turn("and now?")).toMatchObject({ text: "You said: and now?" });
  }

  // Logging in mends a load that is refused for want of it, so no fork is called for.
  await stack.client.close(session.id);
  writeFileSync(loggedOut, "");
  onTestFinished(() => rmSync(loggedOut));
  expect(await session.turn("still there?")).toMatchObject({
    code: "auth_required",
    message: expect.stringContaining("could not load"),
  });
  expect(await session.summary()).not.toHaveProperty("reason_code");
});

test("an error from the agent fails that turn alone", async () => {
  const session = await stack.session();
  expect(
    await session.turn(script({ fail: { code: -32603, message: "Overloaded" } })),
  ).toMatchObject({ code: "harness_failed", message: "Overloaded" });
  expect(await session.turn("again")).toMatchObject({ stop_reason: "end_turn" });
  expect(session.all("session_opened")).toHaveLength(1);
});
