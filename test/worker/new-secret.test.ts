import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import {
  call,
  dial,
  expectRefusal,
  ok,
  operatorObject,
  sessionObject,
  sql,
} from "./support/api.ts";
import { Machine } from "./support/machine.ts";
import { invite, newToken } from "./support/people.ts";

/** Only the front Worker has the new secret, as on Cloudflare while an object's update is deferred. */
const bindings = { LONGLINE_OWNER_TOKEN: "the-new-secret" };
const renewed = { token: "the-new-secret", bindings };
const works = async ({ token }) =>
  (await call("GET", "", undefined, { token, bindings })).status === 200;
const dropped = (peer) => peer.gets("error", ({ error_type }) => error_type === "Unauthenticated");

async function socketsOf(session, as) {
  const paths = ["/updates", `${session.path}/events`, `${session.path}/shell/terminal`];
  const peers = await Promise.all(paths.map((path) => dial(path, as)));
  expect(peers.map(({ status }) => status)).toEqual([101, 101, 101]);
  return peers;
}

test.for(["cli", "runner"])(
  "a pairing (%s) confirmed under the old secret gives nothing, and takes nothing",
  async (kind) => {
    const { code, secret } = await ok("POST", "/pairings", { kind, name: "desk" });
    await ok("POST", "/pairings/confirm", { code });
    const made = await newToken(["read"], renewed);
    const answer = await call("POST", "/pairings/collect", { secret }, { token: null, bindings });
    expect(await works(made)).toBe(true);
    expectRefusal(answer, 404, "NotFound");
    expect((await ok("GET", "", undefined, renewed)).runners).toEqual([]);
  },
);

test("a Worker that still has the old secret harms nothing made under the new one", async () => {
  await newToken(["read"]);
  const made = await newToken(["read"], renewed);
  const peer = await dial("/updates", renewed);
  const late = await call("POST", "/tokens", { name: "late", grants: ["read"] });
  expect([await works(made), await works(late.body)]).toEqual([true, false]);
  expectRefusal(await dial("/updates"), 401, "Unauthenticated");
  await peer.settle();
  expect(peer.all("error")).toEqual([]);
});

test("the first request under a new secret closes every socket that the old one let in", async () => {
  const machine = await Machine.start();
  const { session, keeper } = await machine.working();
  const old = [
    ...(await socketsOf(session, {})),
    ...(await socketsOf(session, await newToken(["read", "shell"]))),
    await dial(`${session.path}/events`, await session.ok("POST", "/shares")),
  ];
  const staying = [machine.peer, keeper.peer, await dial("/updates", await invite(["read"]))];
  await evictDurableObject(sessionObject(session.id));
  await evictDurableObject(operatorObject());

  await ok("POST", "/sign-in/codes", undefined, renewed);
  for (const peer of old) await dropped(peer);
  for (const peer of [...staying, ...(await socketsOf(session, renewed))]) {
    await peer.settle();
    expect(peer.all("error")).toEqual([]);
  }
});

test("an object that wakes with another secret closes the old one's sockets unasked", async () => {
  const machine = await Machine.start();
  const session = await machine.session();
  // The objects' own secret plays the new one here.
  const old = await socketsOf(session, renewed);
  await evictDurableObject(operatorObject());
  await sql(operatorObject(), "SELECT 1");
  for (const peer of old) await dropped(peer);
});

test("a socket whose attachment does not say what let it in is made to connect again", async () => {
  const session = await (await Machine.start()).session();
  const released = await socketsOf(session, {});
  const objects = [sessionObject(session.id), operatorObject()];
  for (const object of objects) {
    await runInDurableObject(object, (_, state) => {
      for (const socket of state.getWebSockets()) {
        const { root, level, ...rest } = socket.deserializeAttachment();
        socket.serializeAttachment(rest);
      }
    });
  }
  const present = await socketsOf(session, {});
  for (const object of objects) await evictDurableObject(object);
  await session.ok("PATCH", "", { title: "Not for them" });
  for (const peer of released) {
    await peer.until(() => peer.closed);
    expect(JSON.stringify(peer.frames)).not.toMatch(/Not for them|error/);
  }
  for (const peer of present) await peer.settle();
});
