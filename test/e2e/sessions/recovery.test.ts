import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { WebSocket } from "ws";
import { withDescendants } from "../../../runner/system/descendants.ts";
import { awaitExit, isAlive, signal } from "../../../runner/system/processes.ts";
import { eventually } from "../../support/eventually.ts";
import { counted, script, textOf } from "../../support/follower.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

let stack;
afterEach(() => stack.stop());

const segments = ({ dir }) =>
  readdirSync(dir.spool)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(dir.spool, name));

/** A turn that has said 0 to 9 to the server, and 10 to 499 to its spool alone. */
async function strandedTurn() {
  stack = await Stack.start();
  const session = await stack.session();
  const gate = stack.barrier();
  const turn = await session.send(
    script(
      { count: { to: 10 } },
      { barrier: gate.path },
      { count: { from: 10, to: 500 } },
      { hang: 0 },
    ),
  );
  const queued = await session.send("queued", { when_busy: "queue" });
  await session.until(() => textOf(session.events) === counted(10));
  await stack.runner.kill();
  await stack.killServer();
  gate.release();
  const keeper = stack.keeperOf(session);
  await eventually(() => readFileSync(segments(keeper)[0], "utf8").includes('499 "'));
  return { session, turn, queued, keeper };
}

async function powerOff(keeper) {
  const all = withDescendants([keeper]);
  for (const id of all) signal(id, "SIGKILL");
  await awaitExit(all, 10_000);
}

test("after a reboot that tore the spool's last line, the rest is delivered and the queue goes on", async () => {
  const { session, turn, queued, keeper } = await strandedTurn();
  await powerOff(keeper);
  appendFileSync(segments(keeper)[0], '{"type":"delta","tur');
  await stack.startServer();
  await stack.startRunner();

  expect(await session.ends(turn)).toMatchObject({
    code: "interrupted",
    text: counted(500),
    message: expect.stringContaining("machine restarted"),
  });
  expect(await session.ends(queued)).toMatchObject({ text: "You said: queued" });
  expect(stack.received(session, "session/prompt")).toHaveLength(2);
  expect(session.all("notice")).toEqual([]);
});

test("a spool too damaged to open is set aside, and its turn fails instead of waiting for ever", async () => {
  const { session, turn, queued, keeper } = await strandedTurn();
  await powerOff(keeper);
  mkdirSync(join(keeper.dir.spool, "9.jsonl"));
  await stack.startServer();
  await stack.startRunner();
  expect(await session.ends(turn)).toMatchObject({ code: "interrupted", text: counted(10) });
  expect(await session.ends(queued)).toMatchObject({ stop_reason: "end_turn" });
  expect(readdirSync(stack.paths.damaged)).toEqual([keeper.dir.name]);
});

test("a spool written by a newer Longline is left whole, and is delivered by one that can read it", async () => {
  const { session, turn, keeper } = await strandedTurn();
  await powerOff(keeper);
  const file = join(keeper.dir.path, "record.json");
  const record = readFileSync(file, "utf8");
  writeFileSync(file, record.replace('"version":1', '"version":2'));
  await stack.startServer();
  await stack.startRunner();
  expect(readFileSync(join(stack.paths.root, "runner.log"), "utf8")).toContain(
    "written by a newer Longline",
  );
  expect(await (await stack.session()).turn("others work")).toMatchObject({
    stop_reason: "end_turn",
  });

  writeFileSync(file, record);
  expect(await session.ends(turn)).toMatchObject({ text: counted(500) });
});

test("another server at the same address makes no keeper drop its work", async () => {
  const { session, turn, keeper } = await strandedTurn();
  session.subscription.close();
  const other = stack.cli([
    "serve",
    "--port",
    new URL(stack.url).port,
    "--data",
    stack.folder("other"),
  ]);
  await other.prints(/serving/);
  await eventually(() =>
    readFileSync(join(stack.paths.logs, `${session.id}.log`), "utf8").includes("does not accept"),
  );
  await other.kill("SIGTERM");
  expect(isAlive(keeper)).toBe(true);

  await stack.startServer();
  const again = stack.follow(session.id);
  await again.until(() => textOf(again.events, turn) === counted(500));
});

test("a second runner on the same data directory is refused, and the first is unharmed", async () => {
  stack = await Stack.start();
  const second = await stack.run(["runner", "--server", stack.url, "--data", stack.data]);
  expect(second.code).toBe(1);
  expect(second.stderr).toBe(
    `longline: Another runner is using ${stack.paths.root} (process ${stack.runner.child.pid}). Stop it, or pass another --data.\n`,
  );
  expect(await (await stack.session()).turn("hello")).toMatchObject({ stop_reason: "end_turn" });
});

test("at the spool's limit the keeper stops reading its agent, and drops nothing", async () => {
  stack = await Stack.start({ config: { limits: { spool_mib: 1 } } });
  const session = await stack.session();
  const gate = stack.barrier();
  const turn = await session.send(
    script(
      { say: "go " },
      { barrier: gate.path },
      { count: { to: 600, padding: 4000 } },
      { mark: "finished" },
    ),
  );
  await session.sees("delta");
  await stack.killServer();
  gate.release();
  const keeper = stack.keeperOf(session);
  const spooled = () => segments(keeper).reduce((sum, file) => sum + statSync(file).size, 0);
  await eventually(() => spooled() >= 1024 * 1024);
  await eventually(() =>
    readFileSync(join(stack.paths.logs, `${session.id}.log`), "utf8").includes("limit of 1 MiB"),
  );
  expect(spooled()).toBeLessThan(1.2 * 1024 * 1024);
  expect(stack.record().some(({ mark }) => mark)).toBe(false);

  await stack.startServer();
  expect((await session.ends(turn)).text.replaceAll("·", "")).toBe(`go ${counted(600)}`);
  expect(stack.record().some(({ mark }) => mark)).toBe(true);
});

test("a subscriber that stops reading is dropped, and the others get everything", async () => {
  stack = await Stack.start();
  const session = await stack.session();
  const stalled = new WebSocket(`${stack.url}/assistant/sessions/${session.id}/events`, {
    headers: { authorization: `Bearer ${OWNER_TOKEN}` },
    perMessageDeflate: false,
  });
  const frames = [];
  stalled.on("message", (data) => frames.push(JSON.parse(data)));
  await eventually(() => frames.length > 0);
  stalled.pause();

  const turn = await session.turn(script({ count: { to: 300, padding: 50_000 } }));
  expect(turn.text.replaceAll("·", "")).toBe(counted(300));
  stalled.resume();
  await eventually(() => stalled.readyState === WebSocket.CLOSED);
  expect(frames.at(-1)).toMatchObject({ type: "error", error_type: "Lagged" });
  const got = frames.flatMap((frame) => frame.events ?? []).map(({ index }) => index);
  expect(got).toEqual([...got.keys()]);
  expect(got.length).toBeLessThan(session.events.length);
});

test("the server's log has request and session ids, and no token or prompt", async () => {
  stack = await Stack.start();
  const session = await stack.session();
  await session.send(script({ say: "private words" }, { hang: 0 }));
  await expect(session.send("private words")).rejects.toMatchObject({ type: "Busy" });
  const read = () =>
    readFileSync(join(stack.data, "server", "server.log"), { encoding: "utf8", flag: "a+" });
  const line = await eventually(() =>
    read()
      .split("\n")
      .find((it) => it.includes("Busy")),
  );
  expect(JSON.parse(line)).toMatchObject({
    session_id: session.id,
    request_id: expect.any(String),
  });
  await session.sees("delta");
  const logs = [join(stack.paths.root, "runner.log"), join(stack.paths.logs, `${session.id}.log`)];
  expect(read() + logs.map((file) => readFileSync(file, "utf8"))).not.toMatch(
    new RegExp(`private words|${OWNER_TOKEN}|longline_`),
  );
});
