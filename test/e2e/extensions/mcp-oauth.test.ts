import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { Client } from "../../../runner/node-client.ts";
import { eventually } from "../../support/eventually.ts";
import {
  everythingKept,
  noticesOf,
  runnerOf,
  startMcpStack,
  variable,
} from "../../support/mcp-stack.ts";
import { bare, writeTree } from "../../support/plugin-files.ts";
import { TrackerService } from "../../support/tracker-service.ts";

const COUNTED = "There are seven open issues.";
const env = { CLIENT_SECRET: "the-client-secret" };
let [stack, mcp, runner, tracker, phone] = [];

beforeAll(async () => {
  stack = await startMcpStack({ env });
  [mcp, runner] = [stack.client.mcp, await runnerOf(stack)];
  phone = new Client({ url: stack.url, direct: true }).mcp;
});
beforeEach(async () => {
  tracker = await TrackerService.start();
  await mcp.add(runner, { name: "tracker", entry: tracker.entry() });
});
afterEach(async () => {
  await mcp.remove(runner, "tracker");
  tracker.stop();
  expect(readdirSync(join(stack.paths.mcp, "grants"))).toEqual([]);
  const kept = everythingKept(stack);
  expect(tracker.issued.filter((secret) => kept.includes(secret))).toEqual([]);
});
afterAll(() => stack.stop());

const auth = async () => (await mcp.get(runner, "tracker")).auth;
const verify = async () => (await mcp.test(runner, "tracker")).auth.status;
const follow = async (decision?) =>
  tracker.follow((await mcp.beginSignIn(runner, "tracker")).url, decision);
const signIn = async () => phone.completeSignIn(await follow());
const count = async (session) => (await session.turn("tracker count_issues")).text;

test("a link is completed once, by a device that is not signed in, across a runner's restart", async () => {
  expect(await auth()).toMatchObject({ status: "not_applicable", checked_at: null });
  expect(await verify()).toBe("required");
  const { url } = await mcp.beginSignIn(runner, "tracker");
  expect(new URL(url).searchParams.get("scope")).toBe("issues");
  expect(await auth()).toMatchObject({ status: "required", pending: true });
  const address = await tracker.follow(url);
  expect(address).toContain(`${stack.url}/mcp-sign-in?code=`);

  await stack.runner.kill();
  await stack.startRunner({ env });
  const altered = address.replace(runner, crypto.randomUUID());
  await expect(phone.completeSignIn(altered)).rejects.toThrow("not from this server");
  expect(await phone.completeSignIn(address)).toEqual({ name: "tracker" });
  await expect(phone.completeSignIn(address)).rejects.toThrow("was used");
  expect(await auth()).toMatchObject({ status: "authorized", pending: false });
  expect(await mcp.test(runner, "tracker")).toMatchObject({ ok: true, tool_count: 2 });

  expect((await mcp.resetSignIn(runner, "tracker")).status).toBe("required");
  expect(await verify()).toBe("required");
});

test("removing a plugin forgets the sign-ins to its servers, and no others", async () => {
  const { plugins } = stack.client;
  const servers = JSON.stringify({ issues: tracker.entry() });
  const source = writeTree(stack.folder("kit"), bare("kit", { ".mcp.json": servers }));
  await plugins.install(runner, { source });
  await signIn();
  await phone.completeSignIn(
    await tracker.follow((await mcp.beginSignIn(runner, "kit-issues")).url),
  );
  expect((await mcp.get(runner, "kit-issues")).auth.status).toBe("authorized");

  await plugins.setEnabled(runner, "kit", false);
  await plugins.remove(runner, "kit");
  expect(readdirSync(join(stack.paths.mcp, "grants"))).toEqual([
    expect.stringMatching(/^tracker\./),
  ]);
  expect(await verify()).toBe("authorized");
});

test("a link that is cancelled, replaced, denied or from another issuer gives no token", async () => {
  const cancelled = await follow();
  expect((await mcp.cancelSignIn(runner, "tracker")).pending).toBe(false);
  await expect(phone.completeSignIn(cancelled)).rejects.toMatchObject({ type: "NotFound" });
  const [replaced, denied] = [await follow(), await follow("deny")];
  await expect(phone.completeSignIn(replaced)).rejects.toMatchObject({ type: "NotFound" });
  await expect(phone.completeSignIn(denied)).rejects.toThrow("Access was not allowed.");
  await expect(phone.completeSignIn(`${await follow()}0`)).rejects.toThrow(/issuer/i);
  expect(tracker.requests.filter(({ path }) => path === "/token")).toEqual([]);
  expect(await verify()).toBe("required");

  const session = await stack.session({ harness: "caller" });
  expect(await count(session)).toBe("No tracker.");
  expect(noticesOf(session, "mcp_left_out")[0]).toContain("`longline mcp login tracker`");
});

test("with the runner gone, keepers that share a grant refresh it once between them", async () => {
  await signIn();
  const sessions = [
    await stack.session({ harness: "caller" }),
    await stack.session({ harness: "caller" }),
  ];
  const countAll = () => Promise.all(sessions.map(count));
  expect(await countAll()).toEqual([COUNTED, COUNTED]);
  await stack.runner.kill();

  for (const refreshes of [1, 2]) {
    const turnedAway = tracker.turnedAway;
    tracker.expireAccessTokens();
    tracker.gate = eventually(() => tracker.turnedAway >= turnedAway + sessions.length);
    expect(await countAll()).toEqual([COUNTED, COUNTED]);
    expect(tracker.refreshes).toBe(refreshes);
  }
  expect(sessions.map((session) => session.all("session_opened").length)).toEqual([1, 1]);
  expect((await sessions[0].turn("tracker whoami")).text).toBe("You came with Bearer [masked].");
  await stack.startRunner({ env });
});

test("an outage keeps the grant, a revoked one is told of once, and signing in again needs no reload", async () => {
  await signIn();
  const session = await stack.session({ harness: "caller" });
  expect(await count(session)).toBe(COUNTED);

  tracker.expireAccessTokens();
  tracker.down = true;
  expect(await count(session)).toContain("could not be renewed");
  expect(await verify()).toBe("unavailable");
  tracker.down = false;
  expect(await count(session)).toBe(COUNTED);

  tracker.revoke();
  expect(await count(session)).toContain("has expired or was revoked");
  expect(await count(session)).toContain("has expired or was revoked");
  expect(noticesOf(session, "mcp_signed_out")).toHaveLength(1);
  expect([(await auth()).status, await verify()]).toEqual(["expired", "expired"]);

  await signIn();
  expect(await count(session)).toBe(COUNTED);
  expect(session.all("session_opened")).toHaveLength(1);
});

test("a token is renewed when its time is up, before any server turns it away", async () => {
  tracker.lifeSeconds = 1;
  await signIn();
  const turnedAway = tracker.turnedAway;
  await eventually(async () => (await verify()) === "authorized" && tracker.refreshes > 0);
  expect(tracker.turnedAway).toBe(turnedAway);
});

test.each(["/sse", "/moved"])("the relay reaches %s, and only for its agent", async (path) => {
  await signIn();
  // Tokens do not follow an entry to another address.
  await mcp.update(runner, "tracker", { entry: tracker.entry(path) });
  expect(await verify()).toBe("required");
  await signIn();
  const session = await stack.session({ harness: "caller" });
  const [{ url }] = JSON.parse((await session.turn("servers")).text);
  tracker.expireAccessTokens();
  expect(await count(session)).toBe(COUNTED);
  const before = tracker.requests.length;
  expect((await fetch(url)).status).toBe(404);
  expect(tracker.requests).toHaveLength(before);
});

test("where clients cannot register, the refusal says what to do, and a configured client works", async () => {
  tracker.registers = false;
  const redirect = `${stack.url}/mcp-sign-in`;
  await expect(follow()).rejects.toThrow(`whose redirect URI is ${redirect}`);
  tracker.clients.set("mine", { client_secret: env.CLIENT_SECRET, redirect_uris: [redirect] });
  const oauth = { client_id: "mine", client_secret: variable("CLIENT_SECRET") };
  await mcp.update(runner, "tracker", { entry: { ...tracker.entry(), oauth } });
  await signIn();
  tracker.expireAccessTokens();
  expect([await verify(), tracker.refreshes]).toEqual(["authorized", 1]);
});

test("the command line waits for the link to be followed, or takes the address that it ended at", async () => {
  const finishes = [
    (_, address) => phone.completeSignIn(address),
    (login, address) => login.child.stdin.write(`oops\n${address}\n`),
  ];
  for (const finish of finishes) {
    const login = stack.cli(["mcp", "login", "tracker"]);
    const [link] = await login.prints(/http:\S+(?=\n)/);
    await finish(login, await tracker.follow(link));
    expect([await login.exited, await verify()], login.output).toEqual([0, "authorized"]);
    await mcp.resetSignIn(runner, "tracker");
  }
  const login = stack.cli(["mcp", "login", "tracker"]);
  await login.prints(/paste/);
  expect([await login.kill("SIGINT"), (await auth()).pending]).toEqual([1, false]);
});
