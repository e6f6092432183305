import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { Client } from "../../shared/client/index.ts";
import {
  call,
  expectRefusal,
  ORIGIN,
  OWNER,
  ok,
  operatorObject,
  send as toWorker,
} from "./support/api.ts";
import { attach, get, post } from "./support/files.ts";
import { Machine } from "./support/machine.ts";
import { newToken } from "./support/people.ts";

const KEY = { "idempotency-key": "once" };
const send = (path, body, options = {}) => call("POST", path, body, { headers: KEY, ...options });
const count = async (path) => (await ok("GET", path)).items.length;
const sessions = () => count("/sessions");

/** How to ask, what names the thing in the answer, and how many there are. */
const CREATIONS = {
  session: () => [
    () => send("/sessions", { harness: "scripted" }),
    (it) => it.session_id,
    sessions,
  ],
  fork: ({ path }) => [() => send(`${path}/fork`, {}), (it) => it.session_id, sessions],
  async restore({ path }) {
    const { bytes } = await get(`${path}/export?format=zip`);
    return [() => post("/sessions/restore", bytes, KEY), (it) => it.session_id, sessions];
  },
  attachment: ({ path }) => [
    () => post(`${path}/attachments?name=a.txt`, "tide", KEY),
    (it) => it.attachment_id,
    () => count(`${path}/attachments`),
  ],
  turn: (session) => [
    () => send(`${session.path}/turns`, { text: "again" }),
    (it) => it.turn_id,
    async () => (await session.events("request")).length,
  ],
  share: ({ path }) => [
    () => send(`${path}/shares`, {}),
    (it) => it.id,
    () => count(`${path}/shares`),
  ],
  token: () => [
    () => send("/tokens", { name: "script", grants: ["read"] }),
    (it) => it.id,
    () => count("/tokens"),
  ],
  person: () => [
    () => send("/operators", { name: "Guest", grants: ["read"] }),
    (it) => it.operator.id,
    () => count("/operators"),
  ],
  machine: () => [
    () => send("/runners", { name: "desk" }),
    (it) => it.id,
    async () => (await ok("GET", "")).runners.length,
  ],
};

test.each(Object.keys(CREATIONS))(
  "one key makes one %s, at once or after a restart",
  async (kind) => {
    const { session } = await (await Machine.start()).idle();
    const [ask, idOf, howMany] = await CREATIONS[kind](session);
    const before = await howMany();
    const answers = await Promise.all([ask(), ask()]);
    await evictDurableObject(operatorObject());
    answers.push(await ask());
    expect(answers.filter(({ status }) => status >= 300)).toEqual([]);
    expect(new Set(answers.map(({ body }) => idOf(body))).size).toBe(1);
    expect(await howMany()).toBe(before + 1);
  },
);

test("a repeated token has a new secret, and only that one works", async () => {
  const ask = async () => (await send("/tokens", { name: "script", grants: ["read"] })).body;
  const [lost, kept] = [await ask(), await ask()];
  expect((await call("GET", "/sessions", undefined, kept)).status).toBe(200);
  expect((await call("GET", "/sessions", undefined, lost)).status).toBe(401);
});

test("a key is refused for another request, and means nothing to another credential", async () => {
  const session = await (await Machine.start()).session();
  const first = await send("/sessions", { title: "one" });
  expectRefusal(await send("/sessions", { title: "two" }), 409, "Conflict", "Idempotency-Key");
  const theirs = await send("/sessions", { title: "one" }, await newToken(["drive"]));
  expect(theirs.body.session_id).not.toBe(first.body.session_id);

  const upload = (text) => post(`${session.path}/attachments?name=a.txt`, text, KEY);
  await upload("ebb");
  expectRefusal(await upload("eBB"), 409, "Conflict", "Idempotency-Key");
  await attach(session, "a.txt", "ebb");
  expect(await count(`${session.path}/attachments`)).toBe(2);
});

test("a refusal does not spend the key, and a deleted session is not made again", async () => {
  const ask = () => send("/sessions", { harness: "scripted" });
  expect((await ask()).status).toBeGreaterThanOrEqual(400);
  await Machine.start();
  const { body } = await ask();
  await ok("DELETE", `/sessions/${body.session_id}`);
  expectRefusal(await ask(), 404, "NotFound", "deleted");
  expect(await sessions()).toBe(0);
});

test("the SDK repeats a creation whose answer is lost or unknown, and one session is made", async () => {
  await Machine.start();
  const unknown = Response.json({ error_type: "Unavailable", message: "Reset." }, { status: 503 });
  const mishaps = [() => Promise.reject(new Error("reset")), () => unknown];
  const network = {
    async fetch(url, init) {
      const response = await toWorker(url, init);
      return (init.method === "POST" && mishaps.shift()?.()) || response;
    },
  };
  const { session_id } = await new Client({ url: ORIGIN, token: OWNER, network }).create();
  expect(mishaps).toEqual([]);
  expect((await ok("GET", "/sessions")).items).toMatchObject([{ session_id }]);
});

test("the SDK does not repeat a creation on a server that ignores keys", async () => {
  const methods = [];
  const network = {
    async fetch(_, { method }) {
      methods.push(method);
      if (method === "POST") throw new Error("reset");
      return Response.json({ version: "0.1.0" });
    },
  };
  await expect(new Client({ url: ORIGIN, network }).create()).rejects.toThrow("Cannot reach");
  expect(methods).toEqual(["POST", "GET"]);
});
