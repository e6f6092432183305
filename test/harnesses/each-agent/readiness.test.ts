import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { withDescendants } from "../../../runner/system/descendants.ts";
import { identify } from "../../../runner/system/processes.ts";
import { CATALOGUE } from "../../../shared/catalogue.ts";
import { KEY } from "../agents.ts";
import { agent, harness, Rig } from "../rig.ts";

let rig;
let provider;
/** Every request that reached the address at which the agent expects its model. */
let requests;

beforeEach(async () => {
  requests = [];
  const refuse = (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.writeHead(404).end();
  };
  provider = createServer(refuse);
  await once(provider.listen(0, "127.0.0.1"), "listening");
  rig = new Rig();
  rig.model.start = async () => {
    rig.model.url = `http://127.0.0.1:${provider.address().port}`;
  };
  rig.model.stop = async () => provider.close().closeAllConnections();
  const accounts = { work: { env: { [agent.keyVariable]: "WORK_KEY" } } };
  await rig.start({ env: { WORK_KEY: KEY }, accounts });
});
afterEach(() => rig.stop());

test("is ready only with credentials, and no model is asked to find that out", async () => {
  const { client, runner, home } = rig.stack;
  const [{ id }] = (await client.describe()).runners;
  const asked = () => requests.filter((request) => request.startsWith("POST"));

  const [loggedOut, withKey] = await Promise.all([
    client.settings.check(id, harness),
    client.settings.check(id, harness, "work"),
  ]);
  console.log("RESULT", harness, JSON.stringify([loggedOut, withKey]));
  // OpenCode can also take a key from its config, or need none, so it is not said to be logged out.
  expect(loggedOut.state).toBe(harness === "opencode" ? "unknown" : "needs_login");
  expect(loggedOut.next_step.command).toContain(CATALOGUE.get(harness).login.split(" ").at(-1));
  expect(withKey.state).toBe("ready");
  expect(existsSync(join(home, ".codex/auth.json"))).toBe(false);

  rig.writeHome(agent.loginFiles(rig.model.url));
  const last = await client.settings.check(id, harness);
  console.log("RESULT", harness, JSON.stringify([last, requests]));
  expect(last).toMatchObject({ state: "ready" });
  expect(asked()).toEqual([]);
  expect(withDescendants([identify(runner.child.pid)])).toHaveLength(1);

  // A prompt does show up there.
  await (await rig.session()).send("hello");
  await expect.poll(asked, { timeout: 120_000 }).not.toEqual([]);
});
