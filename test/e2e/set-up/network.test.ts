import { afterEach, expect, test } from "vitest";
import { eventually } from "../../support/eventually.ts";
import { script } from "../../support/follower.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

const quickHeartbeat = { config: { timeouts: { heartbeat_seconds: 0.5 } } };

let stack;
let proxy;
afterEach(() => stack.stop());

const runnerOnline = async () => (await stack.client.describe()).runners[0].online;

test("an approval given while the machine is away outlives the server, and one answer arrives", async () => {
  [stack, proxy] = await Stack.behindProxy();
  const session = await stack.session();
  const turn = await session.send(script({ ask: {} }));
  const { permission_id } = await session.sees("permission_asked");
  proxy.mode = "refuse";
  proxy.cut();
  await session.becomes({ activity: null });
  await stack.client.answer(session.id, permission_id, "once");
  await stack.killServer();
  await stack.startServer();
  proxy.mode = "pass";

  expect(await session.ends(turn)).toMatchObject({ text: "[once]" });
  expect(stack.record().filter(({ answered }) => answered)).toHaveLength(1);
});

test("when traffic is silently discarded both ends notice, and a prompt sent meanwhile runs once", async () => {
  [stack, proxy] = await Stack.behindProxy(quickHeartbeat);
  const session = await stack.session();
  await session.turn("awake");
  const dialled = proxy.connections;
  proxy.mode = "discard";
  const turn = await session.send("asleep");

  await session.until(() => session.presence.at(-1) === false);
  await stack.runner.prints(/Cannot reach .*did not answer/);
  await eventually(() => proxy.connections >= dialled + 2);
  proxy.mode = "pass";
  expect(await session.ends(turn)).toMatchObject({
    stop_reason: "end_turn",
    text: "You said: asleep",
  });
  expect(stack.received(session, "session/prompt")).toHaveLength(2);
  await session.until(() => session.presence.at(-1) === true);
});

test("a server that accepts a connection and says nothing is dialled again, by runner and keeper", async () => {
  [stack, proxy] = await Stack.behindProxy(quickHeartbeat);
  const session = await stack.session();
  await session.turn("before");
  proxy.mode = "discard";
  proxy.cut();
  const dialled = proxy.connections;
  await eventually(() => proxy.connections >= dialled + 5);
  expect(await runnerOnline()).toBe(false);
  expect(await session.summary()).toMatchObject({ activity: null });

  proxy.mode = "pass";
  await eventually(runnerOnline);
  await session.becomes({ activity: "idle" });
});

test("runner, keeper and CLI reach a server through a CONNECT proxy, unless NO_PROXY names it", async () => {
  stack = new Stack();
  stack.configure();
  await stack.startServer();
  proxy = await stack.proxy();
  // This address refuses whoever dials it. Only the proxy knows where it leads.
  const unused = await stack.proxy();
  unused.mode = "refuse";
  const env = { http_proxy: proxy.url, LONGLINE_URL: unused.url, LONGLINE_TOKEN: OWNER_TOKEN };
  await stack.startRunner({ url: unused.url, env });

  const ran = await stack.run(["run", "via proxy", "--harness", "scripted"], { env });
  expect(ran).toMatchObject({ code: 0, stdout: "You said: via proxy\n" });
  expect(new Set(proxy.tunnels)).toEqual(new Set([new URL(unused.url).host]));
  expect(unused.connections).toBe(0);

  const bypassed = await stack.run(["ls"], { env: { ...env, NO_PROXY: "127.0.0.1" } });
  expect(bypassed).toMatchObject({ code: 1, stderr: expect.stringContaining("Cannot reach") });
  expect(unused.connections).toBeGreaterThan(0);
});
