import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { withDescendants } from "../../../runner/system/descendants.ts";
import { identify } from "../../../runner/system/processes.ts";
import { CATALOGUE } from "../../../shared/catalogue.ts";
import { eventually } from "../../support/eventually.ts";
import { KEY } from "../agents.ts";
import { agent, harness, Rig, TURN_DEADLINE_MS } from "../rig.ts";

let rig;
let provider;
/** Every request that reached the address at which the agent expects its model. */
let requests;

beforeAll(async () => {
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
  const accounts = {
    work: { env: { [agent.keyVariable]: "WORK_KEY" } },
    token: { env: { CLAUDE_CODE_OAUTH_TOKEN: "WORK_KEY" } },
    cloud: { env: { CLAUDE_CODE_USE_BEDROCK: "ON" } },
  };
  await rig.start({ env: { WORK_KEY: KEY, ON: "1" }, accounts });
});
afterAll(() => rig.stop());

async function check(account) {
  const { client } = rig.stack;
  const [{ id }] = (await client.describe()).runners;
  const attempt = async () => {
    const found = await client.settings.check(id, harness, account);
    // On a busy machine Claude Code's adapter gives up asking who it is, and then nobody can tell.
    return !(harness === "claude-code" && found.detail.startsWith("It starts.")) && found;
  };
  return eventually(attempt, () => "a check that could tell", TURN_DEADLINE_MS);
}

if (harness === "claude-code") {
  test("a token that it does not report counts, and a cloud provider is not vouched for", async () => {
    expect(await check("token")).toMatchObject({
      state: "ready",
      detail: "It has a key in CLAUDE_CODE_OAUTH_TOKEN.",
    });
    expect(await check("cloud")).toMatchObject({
      state: "unknown",
      detail: expect.stringContaining("AWS Bedrock"),
    });
  });
}

if (harness === "gemini") {
  test("set to sign in with Google, and not signed in, it needs a login", async () => {
    onTestFinished(() => rig.writeHome(agent.files(rig.model.url)));
    const settings = JSON.parse(agent.files()[".gemini/settings.json"]);
    settings.security.auth.selectedType = "oauth-personal";
    rig.writeHome({ ".gemini/settings.json": JSON.stringify(settings) });
    expect(await check(null)).toMatchObject({ state: "needs_login" });
    expect(withDescendants([identify(rig.stack.runner.child.pid)])).toHaveLength(1);
  });
}

// Last, since it logs the agent in and leaves it running.
test("is ready only with credentials, and no model is asked to find that out", async () => {
  const { runner, home } = rig.stack;
  const [loggedOut, withKey] = await Promise.all([check(null), check("work")]);
  // OpenCode can also take a key from its config, or need none, so it is not said to be logged out.
  expect(loggedOut.state, loggedOut.detail).toBe(
    harness === "opencode" ? "unknown" : "needs_login",
  );
  expect(loggedOut.next_step.command).toContain(CATALOGUE.get(harness).login.split(" ").at(-1));
  expect(withKey.state, withKey.detail).toBe("ready");
  expect(existsSync(join(home, ".codex/auth.json"))).toBe(false);

  rig.writeHome(agent.loginFiles(rig.model.url));
  expect(await check(null)).toMatchObject({ state: "ready" });
  expect(requests).toEqual([]);
  expect(withDescendants([identify(runner.child.pid)])).toHaveLength(1);

  // A prompt does show up there.
  await (await rig.session()).send("hello");
  await expect.poll(() => requests, { timeout: 120_000 }).not.toEqual([]);
});
