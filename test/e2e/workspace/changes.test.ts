import {
  chmodSync,
  existsSync,
  readdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MAX_CHANGED_FILES, MAX_COMPARED_BYTES } from "../../../shared/limits.ts";
import { AWKWARD_NAMES, Repository } from "../../support/repository.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

let stack;
beforeAll(async () => {
  stack = await Stack.start();
});
afterAll(() => stack?.stop());

const repository = (files) => Repository.create(stack.workspace, files);

async function lookAt(workdir) {
  const { session_id: id } = await stack.client.create({ harness: "scripted", workdir });
  const { workspace } = stack.client;
  const changes = () => workspace.changes(id);
  const diff = (path, previous_path) => workspace.diff(id, { path, previous_path });
  const files = async () => Object.fromEntries((await changes()).files.map((it) => [it.path, it]));
  return { id, changes, diff, files };
}

/** Git must then read the file to know whether it has changed. */
const touch = (path) => utimesSync(path, 1000, 1000);

test("each kind of change is listed, with its lines and its diff", async () => {
  const repo = repository({
    ".gitignore": "*.log\n",
    "edited.txt": "one\ntwo\n",
    "gone.txt": "gone\n",
    "old name.txt": "a\nb\nc\nd\ne\n",
    "logo.png": "\0\x01",
    "run.sh": "true\n",
    "touched.bin": "\0",
  });
  repo.git("mv", "old name.txt", "new name.txt");
  repo.write({ "added.txt": "added\n" }).git("add", "added.txt");
  repo.write({
    "edited.txt": "one\n2\n",
    "new name.txt": "a\nb\nc\nd\nE\n",
    "logo.png": "\0\x02",
    "deep/new.txt": "x\n+y",
    "new.bin": "\0",
    "noise.log": "ignored",
  });
  rmSync(repo.at("gone.txt"));
  chmodSync(repo.at("run.sh"), 0o755);
  touch(repo.at("touched.bin"));
  Repository.create(repo.path, { a: "a" }, "nested");

  const { changes, diff } = await lookAt(repo.path);
  const { repository: head, files, truncated } = await changes();
  expect([head, truncated]).toEqual([
    { branch: "main", commit: repo.git("rev-parse", "HEAD").trim() },
    false,
  ]);
  const brief = ({ path, status, staged, lines }) =>
    `${path} ${status} ${staged} ${lines ? `+${lines.added} -${lines.removed}` : "uncounted"}`;
  expect(files.map(brief).sort()).toEqual([
    "added.txt added all +1 -0",
    "deep/new.txt untracked none +2 -0",
    "edited.txt modified none +1 -1",
    "gone.txt deleted none +0 -1",
    "logo.png modified none uncounted",
    "nested/ untracked none uncounted",
    "new name.txt renamed some +1 -1",
    "new.bin untracked none uncounted",
    "run.sh modified none +0 -0",
  ]);
  expect(files.find(({ status }) => status === "renamed").previous_path).toBe("old name.txt");

  expect((await diff("edited.txt")).patch).toBe("@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
  expect((await diff("gone.txt")).patch).toBe("@@ -1 +0,0 @@\n-gone\n");
  expect((await diff("new name.txt", "old name.txt")).patch).toMatch(/\n b\n c\n d\n-e\n\+E\n$/);
  expect((await diff("deep/new.txt")).patch).toBe(
    "@@ -0,0 +1,2 @@\n+x\n++y\n\\ No newline at end of file\n",
  );
  expect(await diff("run.sh")).toMatchObject({ patch: "", mode: { after: "100755" } });
  for (const path of ["logo.png", "new.bin"])
    expect(await diff(path)).toMatchObject({ kind: "binary", patch: "" });
  expect((await diff("nested/")).kind).toBe("repository");
  for (const path of ["noise.log", "touched.bin", ".git/config", "deep"])
    expect(await diff(path)).toMatchObject({ kind: "text", patch: "" });
});

test("a file that left the index, was renamed and deleted, or has a Latin-1 name shows as it is", async () => {
  const repo = repository({ dropped: "x\n", old: "1\n" });
  repo.git("rm", "--cached", "dropped");
  repo.git("mv", "old", "new");
  rmSync(repo.at("new"));
  writeFileSync(Buffer.concat([Buffer.from(repo.at("caf")), Buffer.of(0xe9)]), "text\n");
  const { id, changes } = await lookAt(repo.path);
  const shown = [];
  for (const file of (await changes()).files) {
    const { kind, patch } = await stack.client.workspace.diff(id, file);
    shown.push([file.path, file.status, file.lines, patch || kind]);
  }
  expect(shown.sort()).toEqual([
    ["caf\ufffd", "untracked", null, "unreadable"],
    ["dropped", "deleted", { added: 0, removed: 1 }, "@@ -1 +0,0 @@\n-x\n"],
    ["dropped", "untracked", { added: 1, removed: 0 }, "@@ -0,0 +1,1 @@\n+x\n"],
    ["old", "deleted", { added: 0, removed: 1 }, "@@ -1 +0,0 @@\n-1\n"],
  ]);
});

test("a directory that is no repository, one with no commit, and a conflict each say so", async () => {
  const plain = await lookAt(stack.folder("work space/plain"));
  expect(await plain.changes()).toEqual({ repository: null, files: [], truncated: false });
  await expect(plain.diff("a")).rejects.toThrow("is not in a git repository");

  const repo = repository().write({ a: "first\n" });
  repo.git("add", "a");
  const { changes, diff, files } = await lookAt(repo.path);
  expect((await changes()).repository).toEqual({ branch: "main", commit: null });
  expect((await diff("a")).patch).toBe("@@ -0,0 +1 @@\n+first\n");

  repo.commit().git("switch", "-c", "other");
  repo.commit({ a: "theirs\n" }).git("switch", "--detach", "main");
  expect(() => repo.commit({ a: "ours\n" }).git("merge", "other")).toThrow();
  expect((await changes()).repository.branch).toBeNull();
  expect((await files()).a.status).toBe("conflicted");
  expect((await diff("a")).patch).toContain("+=======\n+theirs\n");
});

test("a session in a subdirectory sees that directory alone", async () => {
  const repo = repository({ "app/in.txt": "1\n", "out.txt": "1\n", "moved.txt": "secret\n" });
  repo.write({ "app/in.txt": "2\n", "app/new.txt": "3\n", "out.txt": "2\n" });
  repo.git("mv", "moved.txt", "app/moved.txt");
  const { files, diff } = await lookAt(repo.at("app"));
  expect(await files()).toEqual({
    "in.txt": expect.objectContaining({ lines: { added: 1, removed: 1 } }),
    "moved.txt": expect.objectContaining({ status: "added", previous_path: null }),
    "new.txt": expect.objectContaining({ status: "untracked" }),
  });
  expect((await diff("in.txt")).patch).toContain("+2\n");
  for (const paths of [["../out.txt"], [repo.at("out.txt")], ["in.txt", "../out.txt"]])
    await expect(diff(...paths)).rejects.toMatchObject({ type: "Forbidden" });
  expect((await diff(":/out.txt")).patch).toBe("");
});

test("a link is shown by where it points, and what is behind it is never read", async () => {
  const outside = new Repository(stack.folder("outside")).write({ secret: "hidden\n" });
  const repo = repository({ "was/secret": "plain\n", retyped: "plain\n" });
  for (const name of ["was", "retyped"]) rmSync(repo.at(name), { recursive: true });
  symlinkSync(outside.path, repo.at("was"));
  for (const name of ["link", "retyped"]) symlinkSync(outside.at("secret"), repo.at(name));
  const { diff } = await lookAt(repo.path);
  expect((await diff("link")).patch).toContain(`+${outside.at("secret")}\n`);
  expect((await diff("retyped")).patch).toContain(
    `-plain\n@@ -0,0 +1 @@\n+${outside.at("secret")}\n`,
  );
  expect((await diff("was/secret")).patch).toBe("@@ -1 +0,0 @@\n-plain\n");
});

test("names that start with a dash or hold shell characters stay names", async () => {
  const contents = (text) =>
    Object.fromEntries(AWKWARD_NAMES.map((it, at) => [it, `${text}${at}\n`]));
  const repo = repository({ x: "x" }).write(contents("new"));
  const { files, diff } = await lookAt(repo.path);
  const expectEach = async (patchOf) => {
    expect(Object.keys(await files()).sort()).toEqual(AWKWARD_NAMES.toSorted());
    for (const [at, name] of AWKWARD_NAMES.entries())
      expect((await diff(name)).patch, name).toBe(patchOf(at));
  };
  await expectEach((at) => `@@ -0,0 +1,1 @@\n+new${at}\n`);
  repo.commit().write(contents("edited"));
  await expectEach((at) => `@@ -1 +1 @@\n-new${at}\n+edited${at}\n`);
  expect([repo.at("ran"), join(stack.workspace, "ran")].filter(existsSync)).toEqual([]);
});

test("very large files and very many files are cut, and the machine stays connected", async () => {
  const escapes = "\x01".repeat(2_000_000);
  const repo = repository({ huge: "small\n", long: "", "one line": "" }).write({
    huge: "a\n".repeat(MAX_COMPARED_BYTES / 2 + 1),
    long: "line\n".repeat(100_000),
    "one line": escapes,
    untracked: "\n".repeat(2_000_000),
  });
  const { changes, diff } = await lookAt(repo.path);
  expect(await diff("huge")).toMatchObject({ kind: "too_large", patch: "" });
  for (const [path, end] of Object.entries({
    long: "+line\n",
    "one line": "\x01\n",
    untracked: "+\n",
  })) {
    const { truncated, patch } = await diff(path);
    expect([truncated, patch.slice(-end.length)], path).toEqual([true, end]);
  }
  const many = (folder) =>
    Object.fromEntries(Array.from({ length: MAX_CHANGED_FILES }, (_, n) => [`${folder}/${n}`, ""]));
  repo.write(many("many"));
  expect(await changes()).toMatchObject({ truncated: true, files: { length: MAX_CHANGED_FILES } });
  repo.write(many("\x01".repeat(250)));
  const { files, truncated } = await changes();
  expect([truncated, files.length > 100, files.length < MAX_CHANGED_FILES]).toEqual([
    true,
    true,
    true,
  ]);
});

test("looking runs none of the programs that a repository names, though plain git runs them all", async () => {
  const marks = stack.folder(`marks-${crypto.randomUUID()}`);
  const mark = (name) => `touch '${marks}/${name}'`;
  const repo = repository({
    ".gitattributes": "a diff=conv\nb diff=own\nc filter=x=y.z\nd filter=long\n",
    ...{ a: "1\n", b: "1\n", c: "1\n", d: "1\n", e: "1\n" },
  });
  const sub = Repository.create(repo.path, { ".gitattributes": "f filter=sub\n", f: "1\n" }, "sub");
  repo.commit().write({ a: "2\n", b: "2\n", c: "2\n", d: "2\n", e: "2\n" });
  touch(sub.at("f"));
  sub.git("config", "filter.sub.clean", `${mark("submodule")}; cat`);
  repo.write({
    ".git/hooks/post-index-change": `#!/bin/sh\n${mark("hook")}\n`,
    ".git/included": `[filter "x=y.z"]\nclean = "${mark("clean")}; cat"\nrequired = true\n`,
  });
  chmodSync(repo.at(".git/hooks/post-index-change"), 0o755);
  for (const [key, value] of Object.entries({
    "include.path": "included",
    "core.fsmonitor": `${mark("fsmonitor")}; false`,
    "diff.external": `${mark("external")}; true`,
    "diff.own.command": `${mark("driver")}; true`,
    "diff.conv.textconv": `${mark("textconv")}; cat`,
    "diff.submodule": "diff",
    "filter.long.process": mark("process"),
  }))
    repo.git("config", key, value);

  const { id, files, diff } = await lookAt(repo.path);
  expect(Object.keys(await files())).toEqual(["a", "b", "c", "d", "e"]);
  for (const path of "abcde") expect((await diff(path)).patch).toBe("@@ -1 +1 @@\n-1\n+2\n");
  await diff("sub");
  await stack.client.workspace.suggest((await stack.client.get(id)).runner, { workdir: repo.path });
  expect(readdirSync(marks)).toEqual([]);

  // That filter does not speak git's protocol.
  expect(() => repo.git("diff", "d")).toThrow();
  repo.git("config", "--unset", "filter.long.process");
  touch(repo.at(".gitattributes"));
  repo.git("status", "--", ".gitattributes", "sub");
  repo.git("diff", "--no-ext-diff", "a", "c");
  repo.git("diff", "b", "e");
  expect(readdirSync(marks).sort()).toEqual(
    "clean driver external fsmonitor hook process submodule textconv".split(" "),
  );
});

test("a partial clone fetches nothing to show a diff", async () => {
  const ran = join(stack.root, "fetched");
  const repo = repository({ a: "1\n" }).write({ a: "2\n" });
  const blob = repo.git("rev-parse", "HEAD:a").trim();
  rmSync(repo.at(`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`));
  repo.git("remote", "add", "origin", repo.path);
  repo.git("config", "remote.origin.promisor", "true");
  repo.git("config", "remote.origin.uploadpack", `touch '${ran}'; false`);
  const { diff, files } = await lookAt(repo.path);
  await expect(diff("a")).rejects.toThrow("git failed");
  expect((await files()).a).toMatchObject({ status: "modified", lines: null });
  expect(existsSync(ran)).toBe(false);
  expect(() => repo.git("diff")).toThrow();
  expect(existsSync(ran)).toBe(true);
});

test("looking leaves the index alone, and works while the agent holds its lock", async () => {
  const repo = repository({ touched: "1\n", edited: "1\n" }).write({ edited: "2\n" });
  touch(repo.at("touched"));
  const index = repo.read(".git/index", "hex");
  const { files, diff } = await lookAt(repo.path);
  await Promise.all([files(), diff("edited"), diff("touched")]);
  expect(repo.read(".git/index", "hex")).toBe(index);
  repo.git("status");
  expect(repo.read(".git/index", "hex")).not.toBe(index);

  repo.write({ ".git/index.lock": "held" });
  expect(Object.keys(await files())).toEqual(["edited"]);
  expect(repo.read(".git/index.lock")).toBe("held");
});

test("`longline diff` prints the changes, with nothing left that a terminal would act on", async () => {
  const repo = repository({ "src/a.ts": "old\n" }).write({ "src/a.ts": "\x1b[2Jnew\n", b: "b\n" });
  const { id } = await lookAt(repo.path);
  const env = { LONGLINE_URL: stack.url, LONGLINE_TOKEN: OWNER_TOKEN };
  expect(await stack.run(["diff", id.slice(0, 8), "src"], { env })).toEqual({
    code: 0,
    stdout: "modified   src/a.ts  +1 -1\n@@ -1 +1 @@\n-old\n+\\u001b[2Jnew\n\n",
    stderr: "",
  });
  expect((await stack.run(["diff", id, "--stat"], { env })).stdout).toBe(
    "modified   src/a.ts  +1 -1\nuntracked  b  +1 -0\n",
  );
});
