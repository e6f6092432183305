import { existsSync, readFileSync } from "node:fs";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { KEY } from "../agents.ts";
import { agent, harness, Rig } from "../rig.ts";
import { wordsOf } from "../scripted-model.ts";

const rig = new Rig();
const { model, stack } = rig;
const asksBefore = (action) => agent.asksBefore.includes(action);
/** Agents are slow to start, so these tests share one. None depends on another. */
let session;

beforeAll(async () => {
  await rig.start();
  session = await rig.session();
});
// A test that fails may leave its turn open.
afterEach(async () => {
  const { turn_id } = await stack.client.cancel(session.id);
  if (turn_id) await session.ends(turn_id);
});
afterAll(() => rig.stop());

test("is found on the runner's PATH", async () => {
  const { harnesses } = await stack.client.describe();
  const found = harnesses.find(({ name }) => name === harness);
  expect(found).toMatchObject({ available: true, install_hint: null });
  expect(found.launch).not.toContain("npx");
});

test("answers a prompt with the model's words and nothing else", async () => {
  const task = model.task();
  const end = await rig.turn(session, task);
  expect(end).toMatchObject({ stop_reason: "end_turn", text: task.answer, calls: [] });
  expect(await session.summary()).toMatchObject({ state: "live", activity: "idle" });
});

test(`runs a command ${asksBefore("shell") ? "once it is approved" : "without asking"}, and its output is the call's`, async () => {
  const file = rig.newFile();
  const command = `touch ${file.name} && echo a command long enough for an agent to shorten | tr a-z A-Z`;
  const task = model.task(agent.shell(command));
  const end = await rig.turn(session, task, ({ tool_call }) => {
    expect(existsSync(file.path)).toBe(false);
    expect([tool_call.name, tool_call.input?.command].join()).toContain(command);
    return "allow_once";
  });
  expect(end).toMatchObject({ stop_reason: "end_turn", text: task.answer });
  expect(end.asks).toHaveLength(Number(asksBefore("shell")));
  expect(existsSync(file.path)).toBe(true);
  expect(end.calls).toMatchObject([{ kind: "execute", status: "completed" }]);
  expect(end.calls[0].output.trim()).toBe("A COMMAND LONG ENOUGH FOR AN AGENT TO SHORTEN");
});

test(`writes a file ${asksBefore("write") ? "once the change is approved" : "without asking"}`, {
  retry: agent.racesForDiff ? 3 : 0,
}, async () => {
  const { path } = rig.newFile();
  const change = agent.sendsNoDiff
    ? { input: { path, content: "hello\n" } }
    : { content: [{ type: "diff", path, newText: "hello\n" }] };
  const end = await rig.turn(session, model.task(agent.write(path, "hello\n")), ({ tool_call }) => {
    expect(existsSync(path)).toBe(false);
    expect(tool_call).toMatchObject(change);
    return "allow_once";
  });
  expect(end.asks).toHaveLength(Number(asksBefore("write")));
  expect(end.calls).toMatchObject([{ kind: "edit", status: "completed", ...change }]);
  expect(readFileSync(path, "utf8")).toBe("hello\n");
});

if (asksBefore("shell")) {
  test("does not run a command that the person denies", async () => {
    const file = rig.newFile();
    const task = model.task(agent.shell(`touch ${file.name}`));
    const end = await rig.turn(session, task, () => "reject_once");
    expect(end).toMatchObject({ stop_reason: agent.afterDenial, calls: [{ status: "failed" }] });
    expect(end.asks).toHaveLength(1);
    expect(existsSync(file.path)).toBe(false);
  });

  test.for([
    ["deny", false],
    ["allow_once", true],
  ])("under the policy %s, needs no person", async ([permissions, runs], { onTestFinished }) => {
    await stack.client.update(session.id, { permissions });
    onTestFinished(() => stack.client.update(session.id, { permissions: "ask" }));
    const file = rig.newFile();
    const { turn_id } = await session.turn(model.task(agent.shell(`touch ${file.name}`)).prompt);
    const { permission_id } = await session.sees("permission_asked", { turn_id });
    await session.sees("permission_decided", { permission_id, by: "policy" });
    expect(existsSync(file.path)).toBe(runs);
  });

  test("is cancelled while it waits for an answer", async () => {
    const file = rig.newFile();
    const turn_id = await session.send(model.task(agent.shell(`touch ${file.name}`)).prompt);
    const { permission_id } = await session.sees("permission_asked", { turn_id });
    await stack.client.cancel(session.id);
    expect(await session.ends(turn_id)).toMatchObject({ stop_reason: "cancelled" });
    await session.sees("permission_decided", { permission_id, option_id: null });
    const next = model.task();
    expect(await rig.turn(session, next)).toMatchObject({ text: next.answer });
    expect(existsSync(file.path)).toBe(false);
    expect(session.all("session_opened")).toHaveLength(1);
  });
} else {
  test("cannot be given the policy deny, since it never asks", async () => {
    const refusal = { type: "InvalidRequest", message: expect.stringContaining("never asks") };
    await expect(rig.session({ permissions: "deny" })).rejects.toMatchObject(refusal);
    await expect(stack.client.update(session.id, { permissions: "deny" })).rejects.toMatchObject(
      refusal,
    );
  });
}

test("is cancelled while a command runs, and the same process takes the next turn", async () => {
  const started = rig.newFile();
  const turn = await session.send(
    model.task(agent.shell(`touch ${started.name} && tail -f /dev/null`)).prompt,
  );
  await rig.answerUntil(
    session,
    turn,
    () => "allow_once",
    () => existsSync(started.path),
  );
  await stack.client.cancel(session.id, turn);
  expect(await session.ends(turn)).toMatchObject({ stop_reason: "cancelled" });

  const next = model.task();
  expect(await rig.turn(session, next)).toMatchObject({
    stop_reason: "end_turn",
    text: next.answer,
  });
  expect(session.all("session_opened")).toHaveLength(1);
});

test("has its key masked when its shell prints it", async () => {
  const task = model.task(agent.shell(`printenv ${agent.keyVariable}`));
  const { calls } = await rig.turn(session, task);
  expect(JSON.stringify(task.requests.at(-1).messages)).toContain(KEY);
  expect(calls[0].output.trim()).toBe("[masked]");
  expect(JSON.stringify(await session.stored())).not.toContain(KEY);
});

test(`is told of shared context, ${agent.readContext ? "and reads it with assistant_context" : "but takes no MCP tools"}`, async () => {
  const document = { path: "notes.md", text: "Only the tool gives this line." };
  await stack.client.shareContext(session.id, { concepts: ["knots"], document });
  const task = model.task(...(agent.readContext ?? []));
  const end = await rig.turn(session, task);
  expect(end).toMatchObject({ stop_reason: "end_turn", text: task.answer });
  expect(end.asks).toHaveLength(Number(asksBefore("mcp")));

  const { messages, tools } = task.requests.at(-1);
  const from = (role) =>
    messages
      .filter((it) => it.role === role)
      .map(wordsOf)
      .join("\n");
  expect(from("user")).toContain("Concepts: knots");
  expect(from("user")).not.toContain(document.text);
  if (agent.readContext) {
    expect(from("tool")).toContain(document.text);
    expect(end.calls.at(-1).status).toBe("completed");
    expect(JSON.stringify(end.calls.at(-1))).toContain(document.text);
  } else {
    expect(tools.map((it) => it.function.name).sort()).toEqual(["bash", "edit", "read", "write"]);
  }
});
