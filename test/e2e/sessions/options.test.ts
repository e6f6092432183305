import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { script } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

const CHECKER = `const text = require("fs").readFileSync(process.argv[1], "utf8");
if (text.includes("oops")) { console.error(process.argv[1] + ": found oops"); process.exit(1); }`;

let stack;
beforeAll(async () => {
  stack = await Stack.start({
    agents: {
      "claude-code": { options: "modern", commands: ["review"] },
      gemini: { options: "legacy" },
      fresh: { options: "modern" },
      scripted: {},
      "no-mcp": { mcp: false },
    },
    config: {
      checkers: { py: [process.execPath, "-e", CHECKER, "{file}"], rb: ["no-such-checker"] },
    },
  });
});
afterAll(() => stack.stop());

const settings = async (session) =>
  JSON.parse((await session.turn(script({ sayOptions: 0 }))).text);
const use = async (session, name, args) =>
  (await session.turn(script({ tool: { name: `assistant_${name}`, args } }))).text;

test.each(["claude-code", "gemini"])(
  "%s is put in its asking mode, and choices outlive its process",
  async (harness) => {
    const session = await stack.session({ harness, config: { model: "large" } });
    expect(await settings(session)).toEqual({ mode: "default", model: "large" });
    const { config_options } = await stack.client.configure(session.id, "mode", "plan");
    expect(config_options).toMatchObject([
      {
        id: "mode",
        category: "mode",
        current_value: "plan",
        options: [{ value: "default" }, { value: "plan" }, { value: "auto" }],
      },
      { id: "model", category: "model", current_value: "large" },
    ]);
    await expect(stack.client.configure(session.id, "model", "broken")).rejects.toMatchObject({
      type: "HarnessFailed",
      message: "That model is overloaded",
    });

    await stack.client.close(session.id);
    expect(await settings(session)).toEqual({ mode: "plan", model: "large" });
  },
);

test("a choice that a new harness turns out not to offer fails the turn unrun, naming the offer", async () => {
  const session = await stack.session({ harness: "fresh", config: { mode: "careful" } });
  expect(await session.turn("go")).toMatchObject({
    type: "turn_failed",
    message: expect.stringContaining("default, plan, auto"),
  });
  expect(stack.record("fresh").filter(({ method }) => method === "session/prompt")).toEqual([]);
  expect(await session.turn("go")).toMatchObject({ stop_reason: "end_turn" });
});

test("an advertised slash command reaches the agent", async () => {
  const session = await stack.session({ harness: "claude-code" });
  expect((await stack.client.resume(session.id)).commands).toEqual([
    { name: "review", description: "Does review", hint: null },
  ]);
  expect(await session.turn("this", { command: "review" })).toMatchObject({
    text: "You said: /review this",
  });
});

test("several requests wait at once, each with its call, and each answer reaches the one that asked", async () => {
  const session = await stack.session();
  const turn = await session.send(script({ askAll: [{ id: "a" }, { id: "b" }] }));
  await session.becomes({ pending_permissions: 2 });
  await session.until(() => session.all("permission_asked").length === 2);
  const [a, b] = session.all("permission_asked");
  expect(a.tool_call).toMatchObject({
    call_id: "a",
    name: "Run the tests",
    input: { command: "npm test" },
  });
  await stack.client.answer(session.id, b.permission_id, "no");
  await stack.client.answer(session.id, a.permission_id, "once");
  await session.ends(turn);
  expect(stack.record().filter(({ answered }) => answered)).toMatchObject([
    { call: "b", answered: "no" },
    { call: "a", answered: "once" },
  ]);
});

test("the agent is handed the tools at open and again at resume, if it takes HTTP MCP", async () => {
  const session = await stack.session();
  await stack.client.shareContext(session.id, { concepts: ["tides"] });
  expect(JSON.parse(await use(session, "context"))).toMatchObject({ concepts: ["tides"] });
  await stack.client.reload(session.id);
  expect(JSON.parse(await use(session, "context"))).toMatchObject({ concepts: ["tides"] });

  await (await stack.session({ harness: "no-mcp" })).turn("hello");
  expect(
    stack.record("no-mcp").find(({ method }) => method === "session/new").params.mcpServers,
  ).toEqual([]);
});

test("the runner's checker is run on the edited buffer, and one that cannot run is not a pass", async () => {
  const session = await stack.session();
  const share = (path) =>
    stack.client.shareContext(session.id, { document: { path, text: "fine" } });
  await share("src/-x; $(y).py");
  expect(JSON.parse(await use(session, "document_check"))).toMatchObject({ status: "clean" });
  await use(session, "document_edit", { edits: [{ old_string: "fine", new_string: "oops" }] });
  expect(JSON.parse(await use(session, "document_check"))).toMatchObject({
    status: "problems",
    diagnostics: [{ message: "src/-x; $(y).py: found oops\n" }],
  });

  await share("a.rb");
  expect(await use(session, "document_check")).toMatch(
    /^refused: Nothing is known: the checker no-such-checker could not run/,
  );
  await share("a.go");
  expect(JSON.parse(await use(session, "document_check"))).toMatchObject({ status: "not_checked" });
});

test("`deny` says that it does not reach what was allowed always, until the agent is restarted", async () => {
  const session = await stack.session();
  const turn = await session.send(script({ ask: {} }));
  await stack.client.answer(
    session.id,
    (await session.sees("permission_asked")).permission_id,
    "always",
  );
  await session.ends(turn);
  await stack.client.update(session.id, { permissions: "deny" });
  expect((await session.sees("notice", { code: "may_not_ask" })).message).toContain("always");
  await stack.client.reload(session.id);
  await session.turn("Again");
  expect(session.all("notice")).toHaveLength(1);
});

test("a fork's recap and a Markdown export do not pass a denied or failed call off as done", async () => {
  const session = await stack.session({ permissions: "deny" });
  const failing = { sessionUpdate: "tool_call", toolCallId: "b", title: "make", status: "failed" };
  await session.turn(script({ ask: { title: "rm -rf build" } }, { update: failing }));
  const fork = stack.follow((await stack.client.library.fork(session.id)).session_id);
  const { recap } = await fork.sees("history_copied");
  expect(recap).toMatch(/\[Not allowed, so not done: rm -rf build\].*\[Failed: make\]/s);
  const markdown = await text(await stack.client.library.export(session.id, "md"));
  expect(markdown).toMatch(/Tool:\*\* rm -rf build · denied.*Tool:\*\* make · failed/s);
});
