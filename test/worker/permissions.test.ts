import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { MAX_PENDING_PERMISSIONS } from "../../shared/limits.ts";
import { expectRefusal, refuseWrites, sessionObject } from "./support/api.ts";
import { Machine, OPTIONS, option } from "./support/machine.ts";

const answer = (session, id, option_id) =>
  session.call("POST", `/permissions/${id}`, { option_id });
const decisions = (keeper) => keeper.orders.filter(({ type }) => type === "decide");

test("several requests wait at once, and for each the first answer wins", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const [first, second] = [await keeper.ask(turn_id), await keeper.ask(turn_id)];
  expect(await session.summary()).toMatchObject({ activity: "waiting", pending_permissions: 2 });

  expectRefusal(
    await answer(session, second, "maybe"),
    400,
    "InvalidRequest",
    '"maybe"',
    "always, once, no",
  );
  expect(await answer(session, second, "no")).toMatchObject({
    status: 200,
    body: { option_id: "no" },
  });
  expect((await answer(session, second, "no")).status).toBe(200);
  expectRefusal(await answer(session, second, "once"), 409, "AlreadyDecided", '"no"', "operator");
  expectRefusal(await answer(session, crypto.randomUUID(), "no"), 404, "NotFound", "permission");
  await answer(session, first, "once");

  await keeper.order("decide", { permission_id: first });
  expect(decisions(keeper)).toMatchObject([
    { permission_id: second, option_id: "no" },
    { permission_id: first, option_id: "once" },
  ]);
  expect(await session.summary()).toMatchObject({ activity: "working" });
});

test("an approval given while the machine is away survives an eviction and arrives once", async () => {
  const machine = await Machine.start();
  const { session, keeper, turn_id } = await machine.working();
  const permission_id = await keeper.ask(turn_id);
  const { head } = keeper.peer.all("ack").at(-1);
  keeper.peer.close();
  await machine.disconnect();
  expect((await answer(session, permission_id, "once")).status).toBe(200);
  await evictDurableObject(sessionObject(session.id));

  await keeper.connect({ after: head });
  await keeper.peer.settle();
  expect(keeper.orders).toEqual([{ type: "decide", permission_id, option_id: "once" }]);
});

test("the agent hears no decision that was not stored", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const permission_id = await keeper.ask(turn_id);
  const mend = await refuseWrites(sessionObject(session.id), "log");
  expectRefusal(await answer(session, permission_id, "once"), 500, "Store");
  await mend();
  await answer(session, permission_id, "no");
  await keeper.order("decide");
  expect(decisions(keeper)).toMatchObject([{ option_id: "no" }]);
});

test.each([
  ["allow_once", OPTIONS, "once"],
  ["allow_once", [OPTIONS[0], OPTIONS[2]], "no"],
  ["allow_once", [OPTIONS[0]], null],
  ["deny", OPTIONS, "no"],
  ["deny", [OPTIONS[1]], null],
])("the policy %s, offered %j, picks %s", async (permissions, options, option_id) => {
  const { session, keeper, turn_id } = await (await Machine.start()).working({ permissions });
  await keeper.ask(turn_id, options);
  expect(await keeper.order("decide")).toMatchObject({ option_id });
  expect(await session.events("permission_asked", "permission_decided")).toMatchObject([
    { options },
    { option_id, by: "policy" },
  ]);
});

test("cancelling withdraws what is pending, and whatever is asked afterwards", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const pending = await keeper.ask(turn_id);
  await session.ok("POST", "/cancel");
  await keeper.ask(turn_id);
  expect(await session.events("permission_decided")).toMatchObject(
    Array(2).fill({ option_id: null, by: "system" }),
  );
  expectRefusal(await answer(session, pending, "once"), 409, "AlreadyDecided", "cancelled");
});

test("a keeper can withdraw a request but cannot approve one", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const permission_id = await keeper.ask(turn_id);
  await keeper.report({
    type: "permission_decided",
    permission_id,
    option_id: "once",
    by: "operator",
  });
  expect(await session.events("permission_decided")).toMatchObject([
    { option_id: null, by: "system" },
  ]);
});

test("a new policy decides what is pending, and puts the agent back in its asking mode", async () => {
  const options = [option("mode", "auto", ["default", "auto"])];
  const { session, keeper, turn_id } = await (await Machine.start()).working(
    { harness: "claude-code" },
    { options },
  );
  await keeper.ask(turn_id);
  expect(await session.ok("PATCH", "", { permissions: "deny" })).toMatchObject({
    permissions: "deny",
    pending_permissions: 0,
  });
  await keeper.order("decide", { option_id: "no" });
  await keeper.order("configure", { option_id: "mode", value: "default" });
  expectRefusal(
    await session.call("POST", "/config", { option_id: "mode", value: "auto" }),
    400,
    "InvalidRequest",
    "does not ask",
  );
});

test("a request past the limit is withdrawn, with a notice that names it", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  for (let count = 0; count <= MAX_PENDING_PERMISSIONS; count += 1) await keeper.ask(turn_id);
  expect(await session.summary()).toMatchObject({ pending_permissions: MAX_PENDING_PERMISSIONS });
  expect(await session.events("notice")).toMatchObject([
    { message: expect.stringContaining("100 unanswered") },
  ]);
});

test("a request that cannot be stored is cancelled, so that the agent does not wait for ever", async () => {
  const { keeper, turn_id } = await (await Machine.start()).working();
  const permission_id = await keeper.ask(turn_id, "not a list");
  await keeper.order("decide", { permission_id, option_id: null });
});
