import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { relative } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MAX_DOCUMENT_BYTES } from "../../../shared/limits.ts";
import { AWKWARD_NAMES, Repository } from "../../support/repository.ts";
import { Stack } from "../../support/stack.ts";

let stack;
let runner;
beforeAll(async () => {
  stack = await Stack.start();
  [{ id: runner }] = (await stack.client.describe()).runners;
});
afterAll(() => stack?.stop());

const repository = (files) => Repository.create(stack.workspace, files);
const folder = (files) =>
  new Repository(stack.folder(`work space/${crypto.randomUUID()}`)).write(files);
const suggest = async ({ path }, query, limit) =>
  (await stack.client.workspace.suggest(runner, { workdir: path, query, limit })).items;
const listed = async (place) => (await suggest(place, "", 100)).map(({ path }) => path).sort();

async function filesIn({ path: workdir }) {
  const { session_id: id } = await stack.client.create({ harness: "scripted", workdir });
  const read = (path) => stack.client.workspace.read(id, path);
  const save = (file) => stack.client.workspace.save(id, file);
  async function edit(path, from, to) {
    const file = await read(path);
    return save({ ...file, text: file.text.replace(from, to) });
  }
  return { read, save, edit };
}

test("suggestions need no session, rank the likeliest first and say what matched", async () => {
  const repo = repository({
    "src/tide-table.ts": "",
    "test/the-idle-date.ts": "",
    "docs/🌊 marée.md": "",
    "README.md": "",
  });
  expect(await suggest(repo, "tidet")).toEqual([
    { path: "src/tide-table.ts", positions: [4, 5, 6, 7, 9] },
    expect.objectContaining({ path: "test/the-idle-date.ts" }),
  ]);
  expect(await suggest(repo, "MAREE")).toEqual([
    { path: "docs/🌊 marée.md", positions: [8, 9, 10, 11, 12] },
  ]);
  expect(await suggest(repo, "", 1)).toEqual([{ path: "README.md", positions: [] }]);
  expect(await suggest(repo, "zzz")).toEqual([]);

  repo.write({ "zzz.txt": "" });
  rmSync(repo.at("README.md"));
  expect(await suggest(repo, "zzz")).toMatchObject([{ path: "zzz.txt" }]);
  expect(await suggest(repo, "README.md")).toEqual([]);
});

test.each([
  ["a repository", (files) => repository().write(files)],
  ["a plain directory", folder],
])("suggestions in %s honour its ignore files", async (_, make) => {
  const place = make({
    ".gitignore": "\ufeffbuild/\r\n*.log\r\n",
    ".ignore": "vendor\n",
    "app/.gitignore": "!kept.log\n/local\n",
    ...{ "a.log": "", "build/a": "", "vendor/a": "", "app/local": "", "app/b.log": "" },
    ...{ "app/kept.log": "", "app/deep/local": "", "...": "" },
  });
  Repository.create(place.path, { ".gitignore": "out\n", in: "", out: "" }, "nested");
  expect(await listed(place)).toEqual([
    ...["...", ".gitignore", ".ignore", "app/.gitignore", "app/deep/local", "app/kept.log"],
    ...["nested/.gitignore", "nested/in"],
  ]);
});

test("`..` and links out of the roots are refused, and never suggested", async () => {
  const outside = new Repository(stack.folder("outside")).write({ secret: "hidden" });
  const repo = repository({ inside: "open" });
  symlinkSync(outside.at("secret"), repo.at("file-link"));
  symlinkSync(outside.path, repo.at("folder-link"));
  symlinkSync("loop", repo.at("loop"));
  symlinkSync("inside", repo.at("good-link"));
  symlinkSync(".git/config", repo.at("git-link"));
  const { read, save, edit } = await filesIn(repo);
  for (const path of [
    ...[relative(repo.path, outside.at("secret")), outside.at("secret"), "a/../inside"],
    ...["file-link", "folder-link/secret", "folder-link/absent", ".git/config", "git-link", "loop"],
  ]) {
    await expect(read(path), path).rejects.toMatchObject({ type: "Forbidden" });
    await expect(save({ path, text: "x", revision: "0" }), path).rejects.toMatchObject({
      type: "Forbidden",
    });
  }
  expect([readdirSync(outside.path), outside.read("secret")]).toEqual([["secret"], "hidden"]);
  expect(await listed(repo)).toEqual(["good-link", "inside"]);
  for (const path of [outside.path, repo.at("folder-link"), `${stack.workspace}/..`])
    await expect(suggest({ path }, "secret")).rejects.toMatchObject({ type: "Forbidden" });

  await edit("good-link", "open", "saved");
  expect([repo.read("inside"), lstatSync(repo.at("good-link")).isSymbolicLink()]).toEqual([
    "saved",
    true,
  ]);
});

test("names that start with a dash or hold shell characters are suggested, opened and saved", async () => {
  const repo = repository(Object.fromEntries(AWKWARD_NAMES.map((name) => [name, "old"])));
  const { edit } = await filesIn(repo);
  for (const name of AWKWARD_NAMES) {
    expect((await suggest(repo, name))[0].path).toBe(name);
    await edit(name, "old", "new");
    expect(repo.read(name)).toBe("new");
  }
  expect(readdirSync(repo.path).sort()).toEqual([".git", ...AWKWARD_NAMES].sort());
});

test("a save keeps the line endings, the byte order mark and the mode", async () => {
  const place = folder({ "run.cmd": "\ufeffone\r\ntwo\r\n" });
  chmodSync(place.at("run.cmd"), 0o771);
  const { read, edit } = await filesIn(place);
  expect((await read("run.cmd")).text).toBe("one\ntwo\n");
  const { revision } = await edit("run.cmd", "two", "two\nthree");
  expect(place.read("run.cmd")).toBe("\ufeffone\r\ntwo\r\nthree\r\n");
  expect(statSync(place.at("run.cmd")).mode & 0o777).toBe(0o771);
  expect((await read("run.cmd")).revision).toBe(revision);
});

test("a file that changed on disk is not saved over, and of two saves at once one wins", async () => {
  const place = folder({ a: "one\n" });
  const { read, save } = await filesIn(place);
  const opened = await read("a");
  place.write({ a: "eno\n" });
  const now = await read("a");
  await expect(save({ ...opened, text: "mine\n" })).rejects.toMatchObject({
    type: "Conflict",
    details: { revision: now.revision },
  });
  expect(place.read("a")).toBe("eno\n");

  const texts = ["first\n", "second\n"];
  const outcomes = await Promise.allSettled(texts.map((text) => save({ ...now, text })));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const won = outcomes.findIndex(({ status }) => status === "fulfilled");
  expect(place.read("a")).toBe(texts[won]);
  // As when its answer is lost, and it is sent again.
  expect(await save({ ...now, text: texts[won] })).toEqual(outcomes[won].value);

  rmSync(place.at("a"));
  await expect(save(opened)).rejects.toMatchObject({ type: "NotFound" });
});

test("what is not UTF-8 text is neither opened nor saved over", async () => {
  const files = {
    latin1: Buffer.from("marée\n", "latin1"),
    utf16: Buffer.from("\ufefftide\n", "utf16le"),
    binary: Buffer.from([1, 0, 2]),
  };
  const place = folder({ ...files, "folder/text": "ok" });
  execFileSync("mkfifo", [place.at("pipe")]);
  const { read, save, edit } = await filesIn(place);
  for (const [path, bytes] of Object.entries(files)) {
    await expect(read(path)).rejects.toThrow(`${path} is not UTF-8 text`);
    await expect(save({ path, text: "x", revision: "0" })).rejects.toThrow("is not UTF-8 text");
    expect(place.read(path, null)).toEqual(bytes);
  }
  for (const path of ["folder", "pipe"]) await expect(read(path)).rejects.toThrow("is not a file");
  await expect(read("a\0")).rejects.toMatchObject({ type: "InvalidRequest" });
  await expect(edit("folder/text", "ok", "\ud83c")).rejects.toThrow("half a surrogate pair");
});

test("a file at the limit is opened and saved whole, and one past it is refused", async () => {
  const full = `a${"🌊\x01".repeat(MAX_DOCUMENT_BYTES / 8)}`.padEnd(
    MAX_DOCUMENT_BYTES * 0.75,
    "\x01",
  );
  const place = folder({ full, over: `${full}a` });
  expect(statSync(place.at("full")).size).toBe(MAX_DOCUMENT_BYTES);
  const { read, edit } = await filesIn(place);
  await edit("full", "a", "b");
  expect(place.read("full") === `b${full.slice(1)}`).toBe(true);
  await expect(edit("full", "b", "bb")).rejects.toMatchObject({ type: "TooLarge" });
  await expect(read("over")).rejects.toThrow("over is over the limit of 2 MiB");
});

test("a root that holds Longline's own files gives none of them out", async () => {
  await stack.runner.kill();
  await stack.startRunner({ args: ["--root", stack.root] });
  const home = new Repository(stack.root).write({ "notes.md": "mine" });
  home.git("init");
  const { read } = await filesIn(home);
  const { session_id } = await stack.client.current();
  expect((await read("notes.md")).text).toBe("mine");
  for (const own of [stack.paths.identity, stack.configFile]) {
    const path = relative(stack.root, own);
    await expect(read(path)).rejects.toThrow("is one of Longline's own files");
    await expect(stack.client.workspace.diff(session_id, { path })).rejects.toThrow("own files");
    expect((await suggest(home, path)).map((it) => it.path)).not.toContain(path);
  }
});
