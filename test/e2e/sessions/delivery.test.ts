import { afterEach, expect, test } from "vitest";
import { Client } from "../../../runner/node-client.ts";
import { eventually } from "../../support/eventually.ts";
import { counted, script, textOf } from "../../support/follower.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

let stack;
afterEach(() => stack.stop());

test("two subscribers, one joining mid-turn, get the same events, and kill -9 of the server changes none", async () => {
  stack = await Stack.start();
  const first = await stack.session();
  const gate = stack.barrier();
  const turn = await first.send(
    script({ count: { to: 50 } }, { barrier: gate.path }, { count: { from: 50, to: 100 } }),
  );
  await first.sees("delta");
  const second = stack.follow(first.id);
  await second.sees("delta");
  gate.release();

  expect(await first.ends(turn)).toMatchObject({ stop_reason: "end_turn", text: counted(100) });
  await second.ends(turn);
  expect(second.events).toEqual(first.events);
  expect(first.events.map((event) => event.index)).toEqual([...first.events.keys()]);

  const before = [...first.events];
  await stack.killServer();
  await expect(first.summary()).rejects.toThrow(/Cannot reach/);
  await stack.startServer();
  expect(await first.stored()).toEqual(before);

  // The subscribers and the keeper find the new server by themselves.
  expect(await first.turn("again")).toMatchObject({ text: "You said: again" });
  expect(first.all("session_opened")).toHaveLength(1);
  expect(first.events).toEqual(await first.stored());
});

test("a prompt sent at once to an agent that takes three seconds to start reaches it once", async () => {
  stack = await Stack.start({ agents: { scripted: { startDelayMs: 3000 } } });
  const session = await stack.session();
  expect(await session.turn("early")).toMatchObject({
    stop_reason: "end_turn",
    text: "You said: early",
  });
  expect(stack.received(session, "session/prompt")).toHaveLength(1);
});

test("a turn whose answer is lost is sent again by the SDK, and is stored and run once", async () => {
  stack = await Stack.start();
  const session = await stack.session();
  const proxy = await stack.proxy();
  proxy.losesAnswers = true;
  const sending = new Client({ url: proxy.url, token: OWNER_TOKEN, direct: true }).prompt(
    session.id,
    { text: "once" },
  );
  const { turn_id } = await session.sees("request");
  await eventually(() => proxy.connections > 1);
  proxy.losesAnswers = false;

  expect(await sending).toEqual({ turn_id, index: 2 });
  expect(await session.ends(turn_id)).toMatchObject({ text: "You said: once" });
  expect(await session.summary()).toMatchObject({ turns: 1 });
  expect(stack.received(session, "session/prompt")).toHaveLength(1);
});

test("2,000 chunks arrive once and in order though the link is cut at 100 and the server restarts", async () => {
  let proxy;
  [stack, proxy] = await Stack.behindProxy();
  const session = await stack.session();
  const gate = stack.barrier();
  const turn = await session.send(
    script({ count: { to: 100 } }, { barrier: gate.path }, { count: { from: 100, to: 2000 } }),
  );
  await session.until(() => textOf(session.events) === counted(100));
  proxy.mode = "refuse";
  proxy.cut();
  await session.becomes({ activity: null });
  gate.release();
  await eventually(() => stack.keeperOf(session).idle);
  await stack.killServer();
  await stack.startServer();
  expect(textOf(await session.stored())).toBe(counted(100));

  proxy.mode = "pass";
  expect(await session.ends(turn)).toMatchObject({ stop_reason: "end_turn", text: counted(2000) });
  expect(await session.summary()).toMatchObject({ state: "live", activity: "idle" });
});

test("a turn goes on through a restart of the runner, which is the same runner", async () => {
  stack = await Stack.start();
  const session = await stack.session();
  const turn = await session.send(script({ say: "before " }, { ask: {} }));
  const { permission_id } = await session.sees("permission_asked");
  await stack.runner.kill();
  await stack.client.answer(session.id, permission_id, "once");
  expect(await session.ends(turn)).toMatchObject({
    stop_reason: "end_turn",
    text: "before [once]",
  });

  await stack.startRunner({ env: { LONGLINE_TOKEN: "" } });
  expect((await stack.client.describe()).runners).toMatchObject([{ online: true }]);
  await session.turn("after");
  expect(stack.record().filter(({ started }) => started)).toHaveLength(1);
});
