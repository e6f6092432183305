import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { MIB } from "../../../shared/limits.ts";
import { eventually } from "../../support/eventually.ts";
import { bare, commitTree, git, tides, within, writeTree } from "../../support/plugin-files.ts";
import { PluginMachine } from "../../support/plugin-machine.ts";
import { Stack } from "../../support/stack.ts";

function repositoryOn(machine, tree) {
  const path = machine.folder();
  return { path, commit: commitTree(path, tree), url: pathToFileURL(path).href };
}

async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/plugin.git`;
}

/** Git's own HTTP server for a repository, behind a password. */
function serveRepository(path, login) {
  return serve(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: path,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: pathname.replace("/plugin.git", "/.git"),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const answer = execFileSync("git", ["http-backend"], { env, input: await buffer(request) });
    response.setHeader("content-type", /Content-Type: (\S+)/.exec(answer)[1]);
    response.end(answer.subarray(answer.indexOf("\r\n\r\n") + 4));
  });
}

test("a git URL gives its default branch, a tag or a commit, and a reload follows the branch", async () => {
  const machine = new PluginMachine();
  const files = { ...tides(), "café.sh": { program: "true" } };
  const { path, url, commit: first } = repositoryOn(machine, within("plugins/tides", files));
  git(path, "tag", "--annotate", "--message=One", "v1");
  const plugin = await machine.install(url);
  expect(plugin.source).toMatchObject({ kind: "git", location: url, commit: first });
  expect(readdirSync(plugin.path)).toEqual(expect.arrayContaining(["café.sh", "commands"]));

  const second = commitTree(path, within("plugins/tides", tides("2.0.0")));
  const reload = () => machine.ask("plugin_reload", { name: "tides" });
  expect(await reload()).toMatchObject({ version: "2.0.0", source: { commit: second } });
  for (const ref of ["v1", first]) {
    await machine.install(url, { ref, replace: true });
    expect(await reload()).toMatchObject({ version: "1.0.0", source: { ref, commit: first } });
  }
  await expect(machine.install(url, { ref: "nope", replace: true })).rejects.toThrow("nope");
  expect((await machine.ask("plugin", { name: "tides" })).version).toBe("1.0.0");
});

test("fetching runs no hook or filter of the person's, and no attribute hides a file", async () => {
  const machine = new PluginMachine();
  const ran = machine.folder("ran");
  const { url } = repositoryOn(
    machine,
    bare("tricky", {
      ".gitattributes": "*.md filter=mark export-ignore\n",
      "commands/go.md": "Go",
      out: { link: ran },
    }),
  );
  writeTree(machine.home, {
    "hooks/post-checkout": { program: `#!/bin/sh\ntouch "${ran}/hook"\n` },
    "hooks/reference-transaction": { program: `#!/bin/sh\ntouch "${ran}/hook"\n` },
    ".gitconfig": `[core]\nhooksPath = ${machine.home}/hooks\n[filter "mark"]\nsmudge = tee '${ran}/filter'\n`,
  });
  const plugin = await machine.install(url);
  expect(readFileSync(plugin.commands[0].file, "utf8")).toBe("Go");
  expect(existsSync(join(plugin.path, "out"))).toBe(false);
  expect(readdirSync(ran)).toEqual([]);

  git(machine.home, "clone", "--quiet", url, "control");
  expect(readdirSync(ran).sort()).toEqual(["filter", "hook"]);
});

test("a URL that the person's config turns into a program is not run", async () => {
  const machine = new PluginMachine();
  const url = await serve((_, response) => response.writeHead(404).end());
  writeTree(machine.home, {
    ".gitconfig": `[protocol "ext"]\nallow = always\n[url "ext::true "]\ninsteadOf = ${url}\n`,
  });
  await expect(machine.install(url)).rejects.toThrow("transport 'ext' not allowed");
});

test("a private repository is refused with no wait, until the machine's git has a login for it", async () => {
  const machine = new PluginMachine();
  const url = await serveRepository(repositoryOn(machine, tides()).path, "pilot:dummy");
  await expect(machine.install(url)).rejects.toThrow("could not read Username");
  expect(machine.stored()).toEqual([]);

  writeTree(machine.home, {
    ".gitconfig": "[credential]\nhelper = store\n",
    ".git-credentials": `http://pilot:dummy@${new URL(url).host}\n`,
  });
  expect(await machine.install(url)).toMatchObject({ name: "tides", source: { location: url } });
});

test("a small repository that unpacks past the limit is refused", async () => {
  const machine = new PluginMachine();
  const { path, url } = repositoryOn(machine, bare("large", { zeros: new Uint8Array(MIB) }));
  let entry = `100644 blob ${git(path, "rev-parse", "HEAD:zeros")}`;
  for (let level = 0; level < 6; level += 1) {
    const input = Array.from({ length: 10 }, (_, n) => `${entry}\t${n}\n`).join("");
    entry = `040000 tree ${execFileSync("git", ["mktree"], { cwd: path, input }).toString().trim()}`;
  }
  git(
    path,
    "update-ref",
    "HEAD",
    git(path, "commit-tree", "-m", "A million files", entry.split(" ")[2]),
  );
  await expect(machine.install(url)).rejects.toThrow("limited to 100 MiB");
  expect(machine.stored()).toEqual([]);
});

test("a runner killed during a fetch leaves no git and no files once it is back", async () => {
  const args = ["--allow", "extensions"];
  const stack = await Stack.start({ args });
  onTestFinished(() => stack.stop());
  const sockets = [];
  const source = await serve((request) => sockets.push(request.socket));
  const [{ id }] = (await stack.client.describe()).runners;
  const install = stack.client.plugins.install(id, { source }).catch((error) => error);
  await eventually(() => sockets.length > 0);
  stack.runner.child.kill("SIGKILL");
  expect(await install).toMatchObject({ type: "RunnerOffline" });
  const staged = () => readdirSync(join(stack.paths.plugins, ".staging"));
  expect([staged().length, sockets[0].closed]).toEqual([1, false]);

  await stack.startRunner({ args });
  await eventually(() => sockets[0].closed && staged().length === 0);
  expect((await stack.client.plugins.list(id)).items).toEqual([]);
});
