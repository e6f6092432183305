import { env, listDurableObjectIds } from "cloudflare:test";
import { expect, test } from "vitest";
import { KIB, MAX_BODY_BYTES, MIB } from "../../shared/limits.ts";
import { mintToken } from "../../shared/tokens.ts";
import { call, expectRefusal, ORIGIN, OWNER, send } from "./support/api.ts";
import { Machine } from "./support/machine.ts";
import { documentedRoutes, visit } from "./support/routes.ts";

/** Counts the objects that requests reach. A local server keeps a file for each. */
function watched() {
  const [reached, calls] = [new Set(), []];
  const watch = (namespace) => ({
    getByName(name) {
      reached.add(name);
      calls.push(name);
      return namespace.getByName(name);
    },
  });
  const bindings = { SESSIONS: watch(env.SESSIONS), OPERATORS: watch(env.OPERATORS) };
  return { reached, calls, bindings };
}

/** Sends a body of unstated length, and says how much of it the server took. */
async function pour(path, token, bytes) {
  let taken = 0;
  const pull = (out) => {
    if (taken >= bytes) return out.close();
    taken += 16 * KIB;
    out.enqueue(new Uint8Array(16 * KIB).fill(32));
  };
  const response = await send(`${ORIGIN}/assistant${path}`, {
    method: "POST",
    body: new ReadableStream({ pull }),
    headers: token ? { authorization: `Bearer ${token}` } : {},
  });
  return { status: response.status, taken };
}

test("little is read of a body that comes with no credential", async () => {
  for (const [path, status] of [
    ["/sessions", 401],
    ["/sessions/restore", 401],
    ["/mcp", 401],
    ["/nowhere", 404],
    ["/sign-in", 413],
    ["/pairings", 413],
    ["/pairings/collect", 413],
    ["/mcp-oauth/complete", 413],
  ]) {
    const answer = await pour(path, null, 4 * MIB);
    expect([answer.status, answer.taken < MIB], path).toEqual([status, true]);
  }
  expect(await pour("/sign-in/codes", OWNER, 0)).toMatchObject({ status: 201 });
  expect(await pour("/tokens", OWNER, 4 * MIB)).toEqual({ status: 400, taken: 4 * MIB });
});

test("a wrong token is refused as that, and its body is not waited for without end", async () => {
  for (const path of ["/sessions", "/sessions/restore"]) {
    const { status, taken } = await pour(path, "wrong", 2 * MAX_BODY_BYTES);
    expect([status, taken < MAX_BODY_BYTES + MIB], path).toEqual([401, true]);
  }
});

test("no made-up token reaches an object that does not exist", async () => {
  const machine = await Machine.start();
  const { reached, bindings } = watched();
  const session = crypto.randomUUID();
  for (const subject of ["made-up", crypto.randomUUID(), "operator"]) {
    for (const kind of ["user", "code", "runner", "keeper", "mcp"]) {
      const token = mintToken(kind, { subject, runner: machine.id, session });
      for (const route of await documentedRoutes())
        await visit(route, { id: session, token, bindings });
      const cookie = { token: null, bindings, headers: { cookie: `longline=${token}` } };
      await call("GET", "/sign-in", undefined, cookie);
      for (const body of [{ token }, { code: token }])
        expectRefusal(await call("POST", "/sign-in", body, cookie), 401, "Unauthenticated");
    }
  }
  expect([...reached]).toEqual(["operator"]);
});

test("no route reaches the object of a session that does not exist", async () => {
  await (await Machine.start()).session();
  const before = (await listDurableObjectIds(env.SESSIONS)).length;
  const routes = (await documentedRoutes()).filter(({ path }) => path.includes("/sessions/{id}"));
  for (const route of routes)
    expect((await visit(route, { id: crypto.randomUUID() })).status, route.name).toBe(404);
  expect(await listDurableObjectIds(env.SESSIONS)).toHaveLength(before);
});

test("a session that is known costs one call to read, and its keeper is fenced once it is deleted", async () => {
  const { session, keeper } = await (await Machine.start()).working();
  const { calls, bindings } = watched();
  await session.call("GET", "/events", undefined, { bindings });
  expect(calls).toEqual([`operator/${session.id}`]);

  await session.ok("DELETE");
  expectRefusal(await keeper.dial(), 410, "Fenced");
  // As in an isolate that has never seen the session.
  const claims = { subject: "operator", runner: session.machine.id, session: crypto.randomUUID() };
  keeper.token = mintToken("keeper", claims);
  expectRefusal(await keeper.dial(), 410, "Fenced");
});
