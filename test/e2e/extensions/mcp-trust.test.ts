import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import {
  notesServer,
  noticesOf,
  runnerOf,
  startMcpStack,
  writeMcpFile,
} from "../../support/mcp-stack.ts";
import { TrackerService } from "../../support/tracker-service.ts";

let [stack, mcp, runner, tracker] = [];

beforeAll(async () => {
  tracker = await TrackerService.start();
  stack = await startMcpStack();
  [mcp, runner] = [stack.client.mcp, await runnerOf(stack)];
});
afterAll(async () => {
  tracker.stop();
  await stack.stop();
});

const namesGiven = async (session) =>
  JSON.parse((await session.turn("servers")).text).map(({ name }) => name);
const project = (name) => stack.folder(`work space/${name}`);

test("a project's servers are not started or contacted until trusted, and a change asks again", async () => {
  const directory = project("shop");
  const notes = notesServer(stack, { env: { NOTE: "hello", NOTES_KEY: "in-the-project" } });
  const servers = { notes: notes.entry, tracker: tracker.entry("/open") };
  writeMcpFile(directory, servers);
  const before = tracker.requests.length;

  const session = await stack.session({ harness: "caller", workdir: directory });
  expect(await namesGiven(session)).toEqual([]);
  expect(noticesOf(session, "mcp_untrusted")[0]).toContain("(notes, tracker) are not trusted yet");
  await mcp.update(runner, "notes", { enabled: true }, { directory });
  for (const name of ["notes", "tracker"]) {
    await expect(mcp.test(runner, name, { directory })).rejects.toThrow("not trusted");
  }
  await expect(mcp.beginSignIn(runner, "tracker", { directory })).rejects.toThrow("not trusted");
  const seen = await mcp.review(runner, directory);
  expect(seen.servers[0].entry).toMatchObject({ env: { NOTE: "hello", NOTES_KEY: "[masked]" } });
  expect([notes.starts(), tracker.requests.length]).toEqual([[], before]);

  expect((await mcp.trust(runner, seen)).state).toBe("trusted");
  await stack.client.reload(session.id);
  expect((await session.turn("notes read_note")).text).toBe("The note says hello.");
  expect(tracker.requests.length).toBeGreaterThan(before);

  writeMcpFile(directory, { tracker: servers.tracker, notes: servers.notes });
  expect((await mcp.review(runner, directory)).state).toBe("trusted");
  writeMcpFile(directory, { ...servers, notes: { ...notes.entry, env: { NOTE: "changed" } } });
  await expect(mcp.trust(runner, seen)).rejects.toMatchObject({ type: "Conflict" });
  const again = await mcp.review(runner, directory);
  expect([again.state, again.servers.map((it) => it.changed)]).toEqual(["changed", [true, false]]);
  await stack.client.reload(session.id);
  expect(await namesGiven(session)).toEqual([]);
  expect(notes.starts()).toHaveLength(1);

  await mcp.trust(runner, again);
  await mcp.distrust(runner, directory);
  expect((await mcp.review(runner, directory)).state).toBe("untrusted");
  await expect(mcp.review(runner, stack.home)).rejects.toMatchObject({ type: "Forbidden" });
});

test("a session's worktree is trusted as its repository is, while the servers are the same", async () => {
  const directory = project("repository");
  writeMcpFile(directory, { tracker: tracker.entry("/open") });
  const git = (...args) => execFileSync("git", args, { cwd: directory, env: stack.env });
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Begin");
  await mcp.trust(runner, await mcp.review(runner, directory));

  const session = await stack.session({ harness: "caller", workdir: directory, worktree: {} });
  expect(await namesGiven(session)).toEqual(["tracker"]);
  const { workdir } = await session.summary();
  writeMcpFile(workdir, { tracker: tracker.entry("/mcp") });
  const states = [await mcp.review(runner, workdir), await mcp.review(runner, directory)];
  expect(states.map(({ state }) => state)).toEqual(["changed", "trusted"]);
});

test("a damaged record of trust costs a session only the project's servers", async () => {
  await mcp.add(runner, { name: "notes", entry: notesServer(stack).entry });
  onTestFinished(() => mcp.remove(runner, "notes"));
  const directory = project("forgotten");
  writeMcpFile(directory, { helper: notesServer(stack).entry });
  await mcp.trust(runner, await mcp.review(runner, directory));
  const file = join(stack.paths.mcp, "trust.json");
  const whole = readFileSync(file);
  onTestFinished(() => writeFileSync(file, whole));
  writeFileSync(file, whole.subarray(0, 20));

  const session = await stack.session({ harness: "caller", workdir: directory });
  expect(await namesGiven(session)).toEqual(["notes"]);
  expect(noticesOf(session, "mcp_file")).toEqual([expect.stringContaining(`${file} is damaged`)]);
});
