import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Stack } from "../support/stack.ts";

const CHECKOUT = join(import.meta.dirname, "../..");
const run = (program, args, cwd, env = process.env) =>
  promisify(execFile)(program, args, { cwd, env });

let stack;
beforeEach(() => {
  stack = new Stack();
});
afterEach(() => stack.stop());

/** Installs Longline in an empty project, starts it there, and runs a turn. */
async function installAndUse(source) {
  const project = stack.folder("project");
  writeFileSync(join(project, "package.json"), '{"type":"module"}');
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source], project);
  const cli = join(project, "node_modules/.bin/longline");
  const [url] = await stack
    .cli(["up", "--port", "0", "--data", stack.data], { cli })
    .prints(/http:\S+(?=\/#sign-in)/);

  const turn = await stack.run(
    ["run", "hello", "--harness", "demo", "--permissions", "allow_once"],
    { cli },
  );
  expect(turn).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("I wrote `longline-demo.md`"),
  });
  const [script] = /\/assets\/[\w.-]+\.js/.exec(await (await fetch(url)).text());
  expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");
  return { project, url };
}

test("from the tarball, it completes a turn, serves the console, and exports the SDK with its types", async () => {
  // Packing builds, so it is done in a clone: other tests are running what is built here.
  const clone = stack.folder("clone");
  await run("git", ["clone", "--quiet", CHECKOUT, clone]);
  await run("ln", ["-s", join(CHECKOUT, "node_modules"), clone]);
  await run("npm", ["pack", "--pack-destination", stack.folder("packed")], clone);
  const { project, url } = await installAndUse(
    join(stack.folder("packed"), readdirSync(stack.folder("packed"))[0]),
  );

  const use = `import { Client } from "longline/client";\nconsole.log(await new Client({ url: "${url}" }).isSignedIn());\n`;
  writeFileSync(join(project, "use.js"), use);
  expect((await run(process.execPath, ["use.js"], project, stack.env)).stdout).toBe("false\n");
  writeFileSync(
    join(project, "use.ts"),
    `${use}const state: number = (await new Client({ url: "" }).current()).state;\n`,
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "use.ts"];
  const checked = await run(join(CHECKOUT, "node_modules/.bin/tsc"), flags, project).catch(
    (error) => error,
  );
  expect(checked.stdout.match(/error .*/g)).toEqual([
    expect.stringMatching(/Type '.*' is not assignable to type 'number'/),
  ]);
});

test("from a git URL, it completes a turn and serves the console", async () => {
  await installAndUse(`git+${pathToFileURL(CHECKOUT)}`);
});
