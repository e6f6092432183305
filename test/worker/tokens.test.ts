import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { ALL_GRANTS } from "../../shared/grants.ts";
import { MAX_SIGN_INS } from "../../shared/limits.ts";
import { eventually } from "../support/eventually.ts";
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
import { invite, newToken, redeem } from "./support/people.ts";

const works = async (as) => (await call("GET", "", undefined, as)).status === 200;
const dropped = (peer) => peer.gets("error", ({ error_type }) => error_type === "Unauthenticated");

test("a token is shown once, listed by name, and stored only as a digest", async () => {
  const { token, ...listed } = await newToken(["read"], {}, { expires_in_seconds: 3600 });
  expect(Date.parse(listed.expires_at) - Date.parse(listed.created_at)).toBe(3_600_000);
  expect((await ok("GET", "/tokens")).items).toEqual([
    { ...listed, kind: "token", name: "script", grants: ["read"] },
  ]);
  expect(await works({ token })).toBe(true);
  expect(JSON.stringify(await sql(operatorObject(), "SELECT * FROM credentials"))).not.toContain(
    token.split(".").at(-1),
  );
});

test("no token mints more than it holds, in grants, in time or in machines", async () => {
  const machine = await Machine.start();
  const session = await machine.session();
  const limited = await newToken(["settings", "drive", "admin"], {}, { expires_in_seconds: 60 });
  for (const path of ["/tokens", "/operators"]) {
    expectRefusal(
      await call("POST", path, { name: "more", grants: ["drive", "approve"] }, limited),
      403,
      "Forbidden",
      '"approve"',
    );
  }
  expectRefusal(await session.call("POST", "/shares", {}, limited), 403, "Forbidden", '"read"');
  expect((await newToken(["drive"], limited)).expires_at).toBe(limited.expires_at);
  expect(
    (await ok("POST", "/runners", { name: "x", known_as: [machine.id] }, limited)).id,
  ).not.toBe(machine.id);

  const browser = await redeem((await ok("POST", "/sign-in/codes", undefined, limited)).code);
  expectRefusal(await session.call("GET", "", undefined, browser), 403, "Forbidden", '"read"');
});

test("an expired token stops working, and its open socket is sent nothing more", async () => {
  const session = await (await Machine.start()).session();
  const brief = await newToken(["read"], {}, { expires_in_seconds: 3 });
  const peer = await dial(`${session.path}/events`, brief);
  await peer.gets("caught_up");
  await eventually(async () => !(await works(brief)));
  await session.prompt("too late to see");
  await dropped(peer);
  expect(peer.events.map(({ type }) => type)).not.toContain("request");
});

test("revoking a token closes its sockets and withdraws its tokens, links, machines and people", async () => {
  const parent = await newToken(ALL_GRANTS);
  const bystander = await newToken(["read"]);
  const child = await newToken(["read"], parent);
  const guest = await invite(["read"], parent);
  const machine = await Machine.start({ as: { token: parent.token } });
  const { session, keeper } = await machine.working();
  const share = await session.ok("POST", "/shares");
  const events = `${session.path}/events`;
  const peers = [
    await dial("/updates", parent),
    await dial(events, child),
    await dial(events, share),
    await dial("/updates", guest),
    machine.peer,
  ];
  await evictDurableObject(sessionObject(session.id));

  expect((await call("DELETE", `/tokens/${parent.id}`)).status).toBe(204);
  for (const peer of peers) await dropped(peer);
  await keeper.peer.gets("error", ({ error_type }) => error_type === "Fenced");
  expect(await Promise.all([parent, child, guest, bystander].map(works))).toEqual([
    false,
    false,
    false,
    true,
  ]);
  expectRefusal(await session.call("GET", "", undefined, share), 401, "Unauthenticated");
  expect((await ok("GET", "/tokens")).items).toMatchObject([{ id: bystander.id }]);
  expect((await ok("GET", "/operators")).items).toEqual([]);
});

test("signing a browser out keeps the tokens that were made in it", async () => {
  const browser = await redeem((await ok("POST", "/sign-in/codes")).code);
  const made = await newToken(["read"], browser);
  const [{ id }] = (await ok("GET", "/tokens")).items;
  await ok("DELETE", `/tokens/${id}`);
  expect([await works(browser), await works(made), made.expires_at]).toEqual([false, true, null]);
});

test("a share link follows its session live, until it is revoked or the session is deleted", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  const [share, kept] = [
    await session.ok("POST", "/shares", { expires_in_seconds: 3600 }),
    await session.ok("POST", "/shares"),
  ];
  expect((await session.ok("GET", "/shares")).items).toMatchObject([
    { id: share.id },
    { id: kept.id },
  ]);
  expectRefusal(
    await call("POST", "/sign-in", { token: share.token }, { token: null }),
    401,
    "Unauthenticated",
  );
  const peer = await dial(`${session.path}/events`, share);
  await keeper.report({ type: "delta", turn_id, text: "live" });
  await peer.until(() => peer.events.some(({ text }) => text === "live"));

  await session.ok("DELETE", `/shares/${share.id}`);
  await dropped(peer);
  expectRefusal(await session.call("GET", "", undefined, share), 401, "Unauthenticated");
  expect((await session.call("GET", "", undefined, kept)).status).toBe(200);
  await session.ok("DELETE");
  expect(await sql(operatorObject(), "SELECT id FROM credentials")).toEqual([]);
});

test("an invited person holds the chosen grants and their own machines, until they are revoked", async () => {
  await Machine.start();
  const person = await invite(["read", "drive", "settings", "admin"]);
  const { grants, runners } = await ok("GET", "", undefined, person);
  expect([grants.filter(({ held }) => held).length, runners]).toEqual([4, []]);
  const machine = await Machine.start({ as: person });
  const { session, keeper } = await machine.working();
  const theirGuest = await invite(["read"], person);
  expectRefusal(await session.call("GET", "", undefined, {}), 404, "NotFound");
  expectRefusal(
    await call("POST", `/operators/${theirGuest.id}/invitations`, {}, person),
    403,
    "Forbidden",
    "owner",
  );
  const again = await redeem((await ok("POST", `/operators/${person.id}/invitations`)).code);
  expect((await session.call("GET", "", undefined, again)).status).toBe(200);

  await ok("DELETE", `/operators/${person.id}`);
  await dropped(machine.peer);
  expectRefusal(await keeper.dial(), 410, "Fenced");
  expect(await Promise.all([person, again, theirGuest].map(works))).toEqual([false, false, false]);
  expect((await ok("GET", "/operators")).items).toEqual([]);
});

test("a token can neither revoke a stronger one nor crowd out another's sign-in", async () => {
  const [weak, strong] = [await newToken(["settings"]), await newToken(["admin"])];
  expectRefusal(
    await call("DELETE", `/tokens/${strong.id}`, undefined, weak),
    403,
    "Forbidden",
    '"admin"',
  );

  const codeOf = async (as) => (await ok("POST", "/sign-in/codes", undefined, as)).code;
  const [owners, oldest] = [await codeOf({}), await codeOf(weak)];
  for (let made = 0; made < MAX_SIGN_INS; made += 1) await codeOf(weak);
  expect([(await redeem(oldest)).status, (await redeem(owners)).status]).toEqual([401, 204]);
});
