import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { awaitLock } from "../../runner/system/lock.ts";
import { AGENT, Stack } from "../support/stack.ts";

const LOCK_WAIT_MS = 80_000;

/**
 * An empty stack at the one place where a release's data is both recorded and opened. Sessions and
 * worktrees hold absolute paths, and the data is tested as it was written.
 */
export async function stackAtFixedPlace(commit) {
  const root = `/tmp/longline-release-${commit}`;
  const unlock = await awaitLock(root, LOCK_WAIT_MS);
  if (!unlock) throw new Error(`Another run of the tests is using ${root}.`);
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root);
  symlinkSync(AGENT, join(root, "agent.mjs"));
  const stack = new Stack(root);
  return { stack, close: () => stack.stop().finally(unlock) };
}

export function pack({ root }, archive) {
  const left = ["./agent.mjs", "*.log", "*.sample", "*.sqlite-shm"].map((it) => `--exclude=${it}`);
  execFileSync("tar", ["-czf", archive, ...left, "-C", root, "."]);
}

export function unpack({ root }, archive) {
  execFileSync("tar", ["-xzf", archive, "--no-same-owner", "-C", root]);
}

const digestOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** A session's events, with the whole of each blob and attachment that they name. */
export async function transcriptOf(client, id) {
  const { events } = await client.events(id, { limit: 10_000 });
  const files = [];
  for (const { blobs = [], attachments = [] } of events) {
    for (const { blob_id } of blobs) files.push(digestOf(await client.blob(id, blob_id)));
    for (const { attachment_id } of attachments)
      files.push(digestOf(await buffer(await client.library.attachment(id, attachment_id))));
  }
  return { events, files };
}

/** All that the server shows of what it has stored. It needs no runner. */
export async function readServer(client, sessions) {
  const each = {};
  for (const [name, id] of Object.entries(sessions)) {
    each[name] = {
      summary: await client.get(id),
      transcript: await transcriptOf(client, id),
      context: await client.context(id),
      attachments: await client.library.attachments(id),
      shares: await client.access.shares(id),
    };
  }
  const { runners, default_harness } = await client.describe();
  return {
    sessions: each,
    // A session with a turn open goes on changing.
    list: (await client.list()).items.filter((it) => it.turns === it.turns_ended),
    found: await client.library.search("lighthouse"),
    activity: await client.library.activity(),
    tokens: await client.access.tokens(),
    people: await client.access.operators(),
    pushKey: await client.access.pushKey(),
    runners: runners.map(({ id, name, roots }) => ({ id, name, roots })),
    default_harness,
  };
}

/** All that the runner shows of what it has stored. */
export async function readMachine(client, { runner, project, sessions, execution }) {
  return {
    settings: (await client.settings.get(runner)).settings,
    worktrees: await client.workspace.worktrees(runner),
    changes: await client.workspace.changes(sessions.worktree),
    plugins: await client.plugins.list(runner),
    servers: await client.mcp.list(runner, { directory: project }),
    trusted: await client.mcp.trusted(runner),
    command: await client.shell.read(sessions.talk, execution),
  };
}
