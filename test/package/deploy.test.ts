import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Client } from "../../runner/node-client.ts";
import { eventually } from "../support/eventually.ts";
import { Stack } from "../support/stack.ts";

/** Deploying needs Node 22 or newer. */
const NEW_NODE = process.env.HARNESS_NODE_BIN ?? dirname(process.execPath);
const node = join(NEW_NODE, "node");

let stack;
let env;
const state = () => JSON.parse(readFileSync(env.STATE, "utf8"));
const setState = (change) => writeFileSync(env.STATE, JSON.stringify({ calls: [], ...change }));

beforeEach(() => {
  stack = new Stack();
  const npx = join(stack.folder("bin"), "npx");
  writeFileSync(
    npx,
    `#!/bin/sh\nexec "${node}" "${join(import.meta.dirname, "npx-stand-in.mjs")}" "$@"\n`,
  );
  chmodSync(npx, 0o755);
  env = { PATH: `${dirname(npx)}:${stack.env.PATH}`, STATE: join(stack.root, "state.json") };
  setState({});
});
afterEach(() => stack.stop());

test("the first deploy sets a secret, later ones keep it, and each prints a link that signs in", async () => {
  // A real server plays the deployed one. It starts once there is a secret to give it.
  await stack.startServer();
  await stack.killServer();
  const deploy = ["deploy", "--url", stack.url];
  const first = stack.cli(deploy, { env, node });
  const secret = await eventually(() => first.output.includes("Longline is at") && state().secret);
  const serve = ["serve", "--port", new URL(stack.url).port, "--data", stack.data];
  await stack
    .cli(serve, { env: { HOME: stack.folder("server"), LONGLINE_OWNER_TOKEN: secret } })
    .prints(/serving/);
  expect(await first.exited).toBe(0);
  const second = await stack.run(deploy, { env, node });

  const calls = [
    "deploy",
    "secret list --format json",
    "secret put LONGLINE_OWNER_TOKEN",
    "deploy",
    "secret list --format json",
  ];
  expect(state()).toEqual({
    deployed: true,
    secret,
    calls: calls.map((call) => `${call} --name longline`),
  });
  for (const { stdout } of [first, second]) {
    expect(stdout).toMatch(/[█▀▄]{7}/);
    expect(stdout).not.toContain(secret);
    await new Client({ url: stack.url, direct: true }).signIn({
      code: /#sign-in=(\S+)/.exec(stdout)[1],
    });
  }
  expect((await stack.run(["ls"])).code).toBe(0);
});

test("a secret that was set elsewhere is kept, and so is one that could not be looked for", async () => {
  setState({ secret: "theirs" });
  const elsewhere = await stack.run(["deploy"], { env, node });
  expect(elsewhere).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/https:\/\/longline.invalid.*set elsewhere/s),
  });
  expect(state().secret).toBe("theirs");

  setState({ secret: "theirs", failing: "secret list" });
  expect(await stack.run(["deploy"], { env, node })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("`wrangler secret list` failed"),
  });
  expect(state().secret).toBe("theirs");
});

test("on Node 20 it says that deploying needs Node 22, and runs nothing", async () => {
  const asNode20 = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.20.0'})`;
  const ran = await stack.run(["deploy"], {
    env: { ...env, NODE_OPTIONS: `--import=${asNode20}` },
  });
  expect([ran.code, ran.stderr, state().calls]).toEqual([
    1,
    expect.stringContaining("needs Node 22"),
    [],
  ]);
});

test("the real wrangler accepts the build, in a dry run", async () => {
  const real = {
    PATH: `${NEW_NODE}:/usr/bin:/bin`,
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
    LONGLINE_WRANGLER: join(import.meta.dirname, "../../node_modules/.bin/wrangler"),
  };
  const ran = await stack.run(["deploy", "--dry-run"], { env: real, node });
  expect(ran).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/SessionObject.*OperatorObject.*--dry-run: exiting/s),
  });
});
