import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SessionEvent } from "../../../shared/schema/events.ts";
import { EMPTY_CONVERSATION, foldConversation } from "../../../shared/session/conversation.ts";
import { script } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

const KEY = "sk-dummy-0123456789";
const MB = 1_000_000;

let stack;
beforeAll(async () => {
  stack = await Stack.start({
    config: { pass_env: ["MODEL_API_KEY", "NAMED", "SIGNING_KEY", "DB_PASSWORD", "DATABASE_URL"] },
    env: {
      MODEL_API_KEY: KEY,
      SIGNING_KEY: "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0\n-----END KEY-----",
      DB_PASSWORD: 'pa"ss\\word-123456',
      DATABASE_URL: "postgresql://postgres:postgres@localhost/app",
      NAMED: "passed on",
      UNNAMED: "kept back",
      LONGLINE_OWNER_TOKEN: "secret",
    },
  });
});
afterAll(() => stack.stop());

const tool = (toolCallId, more = {}) => ({
  update: { sessionUpdate: "tool_call", toolCallId, title: toolCallId, ...more },
});
const stdout = (bytes) => ({ stdout: Buffer.from(bytes).toString("base64") });
const keeperLog = ({ id }) => readFileSync(join(stack.paths.logs, `${id}.log`), "utf8");
const callsIn = (events) =>
  foldConversation(EMPTY_CONVERSATION, events).items.flatMap(({ call }) => call ?? []);

test("text, a tool call and more text keep their order, live and replayed", async () => {
  const session = await stack.session();
  const turn = await session.turn(
    script({ think: "hm" }, { say: "before" }, tool("t", { status: "completed" }), {
      say: "after",
    }),
  );
  const order = (events) =>
    events
      .filter(({ type }) => ["thought", "delta", "tool_call"].includes(type))
      .map((it) => it.text ?? it.call_id);
  expect(order(session.events)).toEqual(["hm", "before", "t", "after"]);
  const replay = stack.follow(session.id);
  await replay.ends(turn.turn_id);
  expect(replay.events).toEqual(session.events);
  for (const event of replay.events) expect(SessionEvent.parse(event)).toEqual(event);
});

test("a banner, null, CRLF and a character split across reads do not disturb a turn", async () => {
  const session = await stack.session();
  await stack.client.resume(session.id);
  const { acp_session_ref: sessionId } = await session.sees("session_opened");
  const update = {
    sessionUpdate: "agent_message_chunk",
    content: { type: "text", text: "naïve 🎣" },
  };
  const frame = Buffer.from(
    `${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId, update } })}\r\n`,
  );
  const middle = frame.indexOf("🎣") + 2;
  const noise = 'Welcome to Agent 3000!\r\nnull\n\n[1]\n{"level":"info"}\n';
  const turn = await session.turn(
    script(
      stdout(noise),
      stdout(frame.subarray(0, middle)),
      { sleep: 100 },
      stdout(frame.subarray(middle)),
    ),
  );

  expect(turn).toMatchObject({ stop_reason: "end_turn", text: "naïve 🎣" });
  expect(session.all("notice")).toEqual([]);
  const logged = keeperLog(session)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(
    logged.filter(({ event }) => event === "agent_stdout").map(({ text }) => text.trim()),
  ).toEqual(["Welcome to Agent 3000!", "null", "[1]", '{"level":"info"}']);
  expect(logged.every(({ session_id }) => session_id === session.id)).toBe(true);
});

test("output that comes after its turn's end shows, and the session is not stuck working", async () => {
  const session = await stack.session();
  const late = [{ say: "late" }, tool("late", { status: "in_progress" })];
  const { turn_id, index } = await session.turn(
    script({ say: "done " }, { later: { ms: 200, run: late } }),
  );
  expect((await session.sees("tool_call", { turn_id })).index).toBeGreaterThan(index);
  expect(await session.ends(turn_id)).toMatchObject({ text: "done late" });
  expect(await session.summary()).toMatchObject({ activity: "idle" });
  expect(await session.turn("next")).toMatchObject({ text: "You said: next" });
});

test("a turn with no output at all says so, with the tail of stderr", async () => {
  const session = await stack.session();
  expect(await session.turn(script({ stderr: "quota exhausted\n" }, { sleep: 200 }))).toMatchObject(
    { stop_reason: "end_turn" },
  );
  await session.turn("this one speaks");
  expect(session.all("notice")).toMatchObject([
    { code: "empty_turn", message: expect.stringMatching(/without any output.*quota exhausted/s) },
  ]);
});

test("plans, usage, notices and titles become events, and what is unknown is kept raw", async () => {
  const session = await stack.session();
  const entries = [{ content: "Fish", status: "pending", priority: "high" }];
  const unknown = { sessionUpdate: "tide_table", high: 4 };
  const updates = [
    { sessionUpdate: "plan", entries },
    { sessionUpdate: "usage_update", used: 5, size: 100, cost: { amount: 0.25, currency: "USD" } },
    { sessionUpdate: "notice", severity: "warning", title: "Careful" },
    { sessionUpdate: "session_info_update", title: "A day out" },
    unknown,
  ];
  await session.turn(script(...updates.map((update) => ({ update }))));
  expect(session.events.slice(-6, -1)).toMatchObject([
    { type: "plan", entries },
    { type: "usage", context: { used: 5, size: 100 }, cost: { amount: 0.25 } },
    { type: "notice", level: "warning", message: "Careful" },
    { type: "title", title: "A day out" },
    { type: "raw", params: { update: unknown } },
  ]);
});

test("only variables that somebody named reach the agent", async () => {
  const session = await stack.session();
  const names = ["NAMED", "UNNAMED", "LONGLINE_TOKEN", "LONGLINE_OWNER_TOKEN", "HOME"];
  const { text } = await session.turn(script(...names.map((sayEnv) => ({ sayEnv }))));
  expect(text).toBe(
    `NAMED=passed on;UNNAMED=unset;LONGLINE_TOKEN=unset;LONGLINE_OWNER_TOKEN=unset;HOME=${stack.home};`,
  );
});

test("a credential that the agent prints is masked, even in pieces, in the transcript and the log", async () => {
  const session = await stack.session();
  const inPieces = [{ say: ` ${KEY.slice(0, 5)}` }, { sleep: 50 }, { say: `${KEY.slice(5)} sk` }];
  // The prompt is stored as typed, so the key must not be whole in it.
  const turn = await session.turn(
    script(
      { sayEnv: "MODEL_API_KEY" },
      { sayMcpToken: 0 },
      ...inPieces,
      { stderr: KEY.slice(0, 9) },
      { sleep: 50 },
      { stderr: `${KEY.slice(9)}\n` },
      { sleep: 50 },
    ),
  );
  expect(turn.text).toBe("MODEL_API_KEY=[masked];Bearer [masked] [masked] sk");
  await session.until(() => keeperLog(session).includes("[masked]"));
  expect(JSON.stringify(session.events) + keeperLog(session)).not.toMatch(
    /sk-dummy-0123456789|longline_mcp/,
  );
});

test("a credential with several lines or with quotes is masked in an error's data and on stdout", async () => {
  const session = await stack.session();
  const turn = await session.turn(script({ leak: ["SIGNING_KEY", "DB_PASSWORD"] }));
  expect(turn.message).toBe('Refused ({"SIGNING_KEY":"[masked]","DB_PASSWORD":"[masked]"})');
  await session.until(() => keeperLog(session).includes("printed"));
  expect(keeperLog(session)).not.toMatch(/MIIEvQ|word-123456/);
});

test("a password that is an ordinary word is left in the command that a person approves", async () => {
  const session = await stack.session({ permissions: "deny" });
  const rawInput = { command: "docker volume rm postgres_data" };
  const turn = await session.turn(script({ sayEnv: "DATABASE_URL" }, { ask: { rawInput } }));
  expect(turn.text).toContain("postgresql://postgres:[masked]@localhost/app");
  expect(session.all("permission_asked")[0].tool_call.input).toEqual(rawInput);
});

test("a frame with a value of the wrong kind, wherever that is, costs only itself", async () => {
  const session = await stack.session({ permissions: "deny" });
  const kinds = [
    "agent_message_chunk",
    "tool_call",
    "tool_call_update",
    "plan",
    "usage_update",
    "notice",
  ].concat(
    "available_commands_update",
    "config_option_update",
    "current_mode_update",
    "session_info_update",
  );
  const fields = [
    "toolCallId",
    "content",
    "title",
    "status",
    "entries",
    "used",
    "rawInput",
    "_meta",
  ].concat("availableCommands", "configOptions", "currentModeId", "locations", "sessionUpdate");
  const steps = [{ toString: 1 }, [{ toString: 1 }], null, 7].flatMap((bad) => [
    ...kinds.flatMap((sessionUpdate) =>
      fields.map((field) => ({ update: { sessionUpdate, toolCallId: "t", [field]: bad } })),
    ),
    ...[
      { id: bad, result: bad },
      { id: bad, error: bad },
      { id: 99, error: { code: bad, message: bad } },
      { method: bad, params: bad },
      { method: "session/update", params: bad },
      { method: "$/cancel_request", params: { requestId: bad } },
      { id: bad, method: "unknown", params: bad },
      { id: 98, method: bad },
      { id: 97, method: "session/request_permission", params: { toolCall: bad, options: bad } },
    ].map((frame) => ({ frame })),
  ]);
  const turn = await session.turn(
    script(...steps, { ask: {} }, { say: "Whole." }, { stopWith: { toString: 1 } }),
  );
  expect(turn).toMatchObject({ type: "turn_completed", text: "[no]Whole." });
  expect(await session.turn("Next")).toMatchObject({ text: "You said: Next" });
  expect(session.all("session_opened")).toHaveLength(1);
});

test("output that is resent whole 2,000 times as it grows is stored about once", async () => {
  const session = await stack.session();
  await session.turn(script({ growingOutput: { lines: 2000 } }));
  const whole = Array.from({ length: 2000 }, (_, n) => `${`line ${n}`.padEnd(32, ".")}\n`).join("");
  expect(callsIn(session.events)).toMatchObject([{ status: "completed", output: whole }]);
  const stored = session.all("tool_call").map((it) => (it.output ?? "") + (it.output_append ?? ""));
  expect(stored.join("")).toHaveLength(whole.length);
  expect(JSON.stringify(session.events).length).toBeLessThan(2 * whole.length);
});

test("a large tool result is kept whole, as a blob", async () => {
  const session = await stack.session();
  await session.turn(script({ bigOutput: { bytes: 5 * MB } }));
  const event = await session.sees("tool_call");
  expect(event.output.length).toBeLessThan(5000);
  expect((await stack.client.whole(session.id, event)).output === "x".repeat(5 * MB)).toBe(true);
});

test("a 40 MB tool result is dropped with a notice, and the turn goes on", async () => {
  const session = await stack.session();
  const turn = await session.turn(script({ bigOutput: { bytes: 40 * MB } }, { say: "after" }));
  expect(turn).toMatchObject({ stop_reason: "end_turn", text: "after" });
  expect(session.all("notice")).toMatchObject([
    { code: "frame_cut", message: expect.stringContaining("32 MiB. It was dropped.") },
  ]);
  expect(JSON.stringify(await session.stored()).length).toBeLessThan(20_000);
});

test("a frame nested past the limit is cut with a label, and the turn goes on", async () => {
  const session = await stack.session();
  const deep = `{"jsonrpc":"2.0","method":"_deep","params":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n`;
  expect(await session.turn(script(stdout(deep), { say: "after" }))).toMatchObject({
    text: "after",
  });
  expect(JSON.stringify(session.all("raw"))).toContain("nested past the limit of 64 levels");
});
