import { expect, test } from "vitest";
import { MAX_DOCUMENT_BYTES, MAX_PROMPT_BYTES, MAX_QUEUED_TURNS } from "../../shared/limits.ts";
import { expectRefusal } from "./support/api.ts";
import { Machine } from "./support/machine.ts";

test("twenty simultaneous turns give one 202 and nineteen Busy that name it", async () => {
  const session = await (await Machine.start()).session();
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, n) => session.call("POST", "/turns", { text: `turn ${n}` })),
  );
  const [accepted, ...others] = answers.sort((a, b) => a.status - b.status);
  expect(accepted.status).toBe(202);
  expect(others).toHaveLength(19);
  for (const answer of others) expectRefusal(answer, 409, "Busy", accepted.body.turn_id);
  expect(await session.events("request")).toHaveLength(1);
});

test("a turn sent again is the same turn, even when busy or ended, unless its body differs", async () => {
  const session = await (await Machine.start()).session();
  const turn = { text: "once", turn_id: crypto.randomUUID() };
  const again = (body = turn) => session.call("POST", "/turns", body);
  expect(await again()).toMatchObject({ status: 202, body: { turn_id: turn.turn_id } });
  expect((await again({ ...turn, turn_id: turn.turn_id.toUpperCase() })).status).toBe(202);
  await session.ok("POST", "/end");
  expect((await again()).status).toBe(202);
  expectRefusal(await again({ ...turn, text: "twice" }), 409, "Conflict", "different text");
  expect(await session.events("request")).toHaveLength(1);
});

test("queued and interrupting turns run one at a time, in the order they were accepted", async () => {
  const { session, keeper, turn_id: first } = await (await Machine.start()).working();
  const second = await session.prompt("second", { when_busy: "queue" });
  const third = await session.prompt("third", { when_busy: "interrupt" });
  await keeper.order("cancel", { turn_id: first });
  expect(await session.events("turn_dispatched")).toHaveLength(1);

  await keeper.complete(first, "cancelled");
  await keeper.complete(second);
  await keeper.complete(third);
  const steps = (await session.events("turn_dispatched", "turn_completed")).map((it) => it.turn_id);
  expect(steps).toEqual([first, first, second, second, third, third]);
  expect(await session.summary()).toMatchObject({ activity: "idle", turns: 3, turns_ended: 3 });
});

test("a cancel with an id hits that turn alone, and a queued turn ends at once", async () => {
  const { session, keeper, turn_id: first } = await (await Machine.start()).working();
  const queued = await session.prompt("withdrawn", { when_busy: "queue" });
  const last = await session.prompt("last", { when_busy: "queue" });
  expect(await session.call("POST", "/cancel", { turn_id: queued })).toMatchObject({
    status: 202,
    body: { turn_id: queued, was_queued: true },
  });
  expect(await session.events("turn_completed")).toMatchObject([
    { turn_id: queued, stop_reason: "cancelled" },
  ]);

  await keeper.complete(first);
  expect(await session.ok("POST", "/cancel", { turn_id: first })).toEqual({
    turn_id: null,
    was_queued: false,
  });
  expect(await session.events("cancel_requested")).toMatchObject([{ turn_id: queued }]);
  expect(await session.ok("POST", "/cancel")).toEqual({ turn_id: last, was_queued: false });
  expectRefusal(
    await session.call("POST", "/cancel", { turn_id: crypto.randomUUID() }),
    404,
    "NotFound",
    "no turn",
  );
});

test("a turn ends once, and closes the tool calls it left open", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const tool = (call_id, status) => ({ type: "tool_call", turn_id, call_id, status });
  await keeper.report(
    tool("done", "in_progress"),
    tool("left", "in_progress"),
    tool("done", "completed"),
  );
  await keeper.complete(turn_id);
  await keeper.report({ type: "turn_failed", turn_id, code: "harness_failed", message: "again" });
  expect(
    (await session.events("tool_call", "turn_completed", "turn_failed")).slice(3),
  ).toMatchObject([
    { call_id: "left", status: "failed", unfinished: true },
    { type: "turn_completed" },
  ]);
});

test("a turn for an absent machine is accepted, waits undispatched, and is not called idle", async () => {
  const machine = await Machine.start();
  const { session, keeper } = await machine.idle();
  keeper.peer.close();
  await machine.disconnect();
  const turn_id = await session.prompt("while away");
  expect(await session.summary()).toMatchObject({ state: "live", activity: null });
  expect(await session.events("turn_dispatched")).toHaveLength(1);

  await keeper.connect();
  await keeper.order("prompt", { turn_id });
  expect(keeper.orders.filter(({ type }) => type === "prompt")).toHaveLength(1);
  expect(await session.summary()).toMatchObject({ activity: "working" });
});

test("a slash command must be one that the agent advertises", async () => {
  const { session, keeper } = await (await Machine.start()).idle(
    {},
    { commands: ["init", "review"] },
  );
  expectRefusal(
    await session.call("POST", "/turns", { command: "deploy", text: "" }),
    400,
    "UnknownCommand",
    '"deploy"',
    "init, review",
  );
  const turn_id = await session.prompt("the last commit", { command: "review" });
  expect(await keeper.order("prompt", { turn_id })).toMatchObject({
    prompt: "/review the last commit",
  });
});

test.each([
  ["a blank prompt", { text: " \n" }, "text"],
  ["no prompt", {}, "text"],
  ["an id that is no UUID", { text: "x", turn_id: "7" }, "turn_id"],
  ["an unknown way to wait", { text: "x", when_busy: "later" }, "when_busy"],
  ["a misspelt field", { text: "x", whenBusy: "queue" }, "whenBusy"],
  ["a body that is not JSON", "{text:", "not JSON"],
])("%s is refused, naming the cause", async (_, body, named) => {
  const session = await (await Machine.start()).session();
  expectRefusal(await session.call("POST", "/turns", body), 400, "InvalidRequest", named);
  expect(await session.events("request")).toEqual([]);
});

test("input at a limit is taken, and past it is refused, naming the limit", async () => {
  const session = await (await Machine.start()).session();
  const turn = (body) => session.call("POST", "/turns", body);
  const share = (text) => session.call("PUT", "/context", { document: { path: "a.txt", text } });
  const atLimit = "é".repeat(MAX_PROMPT_BYTES / 2);

  expectRefusal(await turn({ text: `${atLimit}.` }), 413, "TooLarge", "1 MiB");
  expect((await turn({ text: atLimit })).status).toBe(202);
  expectRefusal(await share("x".repeat(MAX_DOCUMENT_BYTES + 1)), 413, "TooLarge", "2 MiB");
  expect((await share("x".repeat(MAX_DOCUMENT_BYTES))).status).toBe(204);
  expectRefusal(
    await turn(`{"text":${"[".repeat(100_000)}${"]".repeat(100_000)}}`),
    413,
    "TooLarge",
    "64 levels",
  );
  expectRefusal(await turn(" ".repeat(21 * 1024 * 1024)), 413, "TooLarge", "20 MiB");

  for (let queued = 1; queued < MAX_QUEUED_TURNS; queued += 1)
    await session.prompt("more", { when_busy: "queue" });
  expectRefusal(
    await turn({ text: "one too many", when_busy: "queue" }),
    429,
    "RateLimited",
    "100 turns",
  );
});
