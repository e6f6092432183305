import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Client } from "../../runner/node-client.ts";
import { recordOf, releases } from "./releases.ts";
import { readMachine, readServer, stackAtFixedPlace, transcriptOf, unpack } from "./stored-data.ts";

// The tests of one release share its data, and run in order.
describe.each(releases())("what %s stored", (commit) => {
  let stack;
  let close;
  let shown;

  beforeAll(async () => {
    ({ stack, close } = await stackAtFixedPlace(commit));
    unpack(stack, recordOf(commit, "data.tar.gz"));
    shown = JSON.parse(readFileSync(join(stack.root, "shown.json"), "utf8"));
    await stack.startServer();
  });
  afterAll(() => close());

  test("the server shows every session, file, hit and credential as that release did", async () => {
    expect(shown.server.found.items).not.toEqual([]);
    expect(await readServer(stack.client, shown.sessions)).toMatchObject(shown.server);
  });

  test("each token reaches what it reached", async () => {
    const as = (name) => new Client({ url: stack.url, token: shown.tokens[name], direct: true });
    const { talk, fork } = shown.sessions;
    expect(await as("reader").get(fork)).toMatchObject({ session_id: fork });
    expect(await as("share").get(talk)).toMatchObject({ session_id: talk });
    await expect(as("share").get(fork)).rejects.toMatchObject({ type: "Forbidden" });
    expect((await as("guest").list()).items).toEqual([]);
  });

  test("the runner is known by its token, and has its settings, worktree, plugin and MCP servers", async () => {
    // A token is shown only to the address that it came from, and the port is new.
    const identity = JSON.parse(readFileSync(stack.paths.identity, "utf8"));
    const server = { ...identity.server, url: stack.url };
    writeFileSync(stack.paths.identity, JSON.stringify({ ...identity, server }));
    await stack.startRunner();
    expect(JSON.parse(readFileSync(stack.paths.identity, "utf8")).token).toBe(identity.token);
    expect(await readMachine(stack.client, shown)).toMatchObject(shown.machine);
    expect((await stack.run(["mcp", "secret", "list"])).stdout).toBe("NOTES_KEY\n");
  });

  test("the spool is delivered, and the prompt that was queued runs", async () => {
    const { session: id, turn, queued } = shown.stranded;
    const session = stack.follow(id);
    expect(await session.ends(turn)).toMatchObject({ code: "interrupted", text: "Sent. Spooled." });
    expect(await session.ends(queued)).toMatchObject({ text: "You said: Queued." });
  });

  test("the ZIP export is restored whole", async () => {
    const zip = readFileSync(join(stack.root, "export.zip"));
    const { session_id } = await stack.client.library.restore(zip);
    const { events, files } = await transcriptOf(stack.client, session_id);
    expect(events.slice(0, shown.exported.events.length)).toEqual(shown.exported.events);
    expect(files).toEqual(shown.exported.files);
  });

  test("a session goes on in the agent's own conversation, with its choices", async () => {
    const session = stack.follow(shown.sessions.talk);
    expect((await session.turn('[{"sayOptions":0}]')).text).toContain('"model":"large"');
    const [first, second] = session.all("session_opened");
    expect(second).toMatchObject({ acp_session_ref: first.acp_session_ref, resumed: true });
  });
});
