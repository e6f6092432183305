import {
  env,
  listDurableObjectIds,
  runDurableObjectAlarm,
  runInDurableObject,
} from "cloudflare:test";
import { expect, test } from "vitest";
import {
  call,
  expectRefusal,
  ok,
  operatorObject,
  refuseWrites,
  sessionObject,
  sql,
} from "./support/api.ts";
import { Machine, SILENCE } from "./support/machine.ts";

const isStored = async (stub) =>
  (await sql(stub, "SELECT name FROM sqlite_master WHERE name = 'log'")).length > 0;

async function storedSessions() {
  const ids = await listDurableObjectIds(env.SESSIONS);
  const stored = await Promise.all(ids.map((id) => isStored(env.SESSIONS.get(id))));
  return stored.filter(Boolean).length;
}

test("a session or a fork that cannot be listed leaves no object", async () => {
  const { session } = await (await Machine.start()).idle();
  await refuseWrites(operatorObject(), "sessions");
  expectRefusal(await call("POST", "/sessions", {}), 500, "Store");
  expectRefusal(await session.call("POST", "/fork", {}), 500, "Store");
  expect(await storedSessions()).toBe(1);
  expect(await sql(operatorObject(), "SELECT * FROM cleanups")).toEqual([]);
});

test("the alarm finishes what a crash left half made or half deleted", async () => {
  const { session } = await (await Machine.start()).idle();
  await sql(operatorObject(), "INSERT INTO cleanups VALUES (?, 'null')", session.id);
  await runInDurableObject(operatorObject(), (_, { storage }) =>
    storage.setAlarm(Date.now() + 60_000),
  );
  await runDurableObjectAlarm(operatorObject());
  expect(await isStored(sessionObject(session.id))).toBe(false);
  expect((await ok("GET", "/sessions")).items).toEqual([]);
  expect((await ok("GET", "/search?q=first")).items).toEqual([]);
  expect(await session.machine.peer.gets("release")).toMatchObject({ because: "deleted" });
});

test.each(["GET", "DELETE"])(
  "%s clears a session that an older server erased and left listed",
  async (method) => {
    const session = await (await Machine.start()).session();
    await sessionObject(session.id).invoke("erase", []);
    await session.call(method);
    expect((await ok("GET", "/sessions")).items).toEqual([]);
  },
);

test("creating a session asks nothing of a machine that it is not for", async () => {
  const silent = await Machine.start({ name: "asleep" });
  silent.answers = { report: SILENCE, workdir: SILENCE };
  const machine = await Machine.start();
  await machine.session({ runner: machine.id });
  await silent.peer.settle();
  expect(silent.peer.all("ask")).toEqual([]);
});
