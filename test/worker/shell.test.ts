import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { dial, expectRefusal, operatorObject, sql } from "./support/api.ts";
import { Machine } from "./support/machine.ts";

async function withTerminal() {
  const machine = await Machine.start({ allow: ["shell"] });
  const session = await machine.session();
  const viewer = await dial(`${session.path}/shell/terminal`);
  const { terminal } = await machine.peer.gets("terminal");
  const show = (data, { peer } = machine) =>
    peer.send({ type: "terminal", terminal, frame: { type: "output", data, sent: 1 } });
  const told = (type) => machine.peer.gets("terminal", ({ frame }) => frame.type === type);
  return { machine, session, viewer, terminal, show, told };
}

test("a terminal's frames pass both ways, through hibernation, and write no row", async () => {
  const { viewer, show, told } = await withTerminal();
  await evictDurableObject(operatorObject());
  const changes = () => sql(operatorObject(), "SELECT total_changes() AS rows");
  const before = await changes();
  viewer.send({ type: "input", data: "ls\r" });
  expect((await told("input")).frame).toEqual({ type: "input", data: "ls\r" });
  show("README.md");
  expect(await viewer.gets("output")).toMatchObject({ data: "README.md" });
  expect(await changes()).toEqual(before);

  viewer.close();
  await told("close");
});

test("a terminal hears only its own runner, and is opened again when that returns", async () => {
  const { machine, viewer, terminal, show, told } = await withTerminal();
  const other = await Machine.start({ name: "other" });
  show("forged", other);
  await other.peer.gets("terminal", ({ frame }) => frame.type === "close");
  await machine.disconnect();
  await viewer.gets("presence", ({ online }) => !online);
  await machine.connect();
  expect(await told("open")).toMatchObject({ terminal });
  show("real");
  await viewer.gets("output");
  expect(viewer.all("output").map(({ data }) => data)).toEqual(["real"]);
});

test.each([
  ["not JSON", "InvalidRequest", "{"],
  ["the server's own", "InvalidRequest", { type: "open", session_id: crypto.randomUUID() }],
  ["out of range", "InvalidRequest", { type: "resize", cols: 1e6, rows: 1 }],
  ["too large", "TooLarge", { type: "input", data: "x".repeat(200_000) }],
])("a frame that is %s closes the terminal", async (_, error_type, frame) => {
  const { viewer } = await withTerminal();
  viewer.send(frame);
  expect(await viewer.gets("error")).toMatchObject({ error_type });
});

test.each([
  ["ending the session", "Ended", ({ session }) => session.ok("POST", "/end")],
  ["deleting the session", "NotFound", ({ session }) => session.ok("DELETE")],
])("%s closes its terminals and tells the machine", async (_, error_type, act) => {
  const found = await withTerminal();
  await act(found);
  expect(await found.viewer.gets("error")).toMatchObject({ error_type });
  expect(await found.machine.peer.gets("release")).toMatchObject({ session_id: found.session.id });
});

test("a command is checked before the machine hears of it, and a released runner is given a long wait in slices", async () => {
  const machine = await Machine.start({ allow: ["shell"] });
  const session = await machine.session();
  const run = (body) => session.call("POST", "/shell/commands", body);
  const waits = [];
  machine.answers.shell_run = ({ execution_id, wait_ms }) => {
    waits.push(wait_ms);
    const output = { output: "", truncated: false, next_cursor: 0, has_more: false };
    return { execution_id, command_generation: 1, status: "running", exit_code: null, ...output };
  };
  for (const command of [" \n", "a\0b", "é".repeat(40_000)])
    expectRefusal(await run({ command }), 400, "InvalidRequest", "command");
  expectRefusal(await run({ command: "ls", execution_id: "../x" }), 400, "InvalidRequest");
  expect((await run({ command: "ls", wait_for_seconds: 40 })).body.status).toBe("running");
  expect(waits).toEqual([15_000, 15_000, 10_000]);
  machine.answers.shell_read = machine.answers.shell_run;
  const read = (wait) => session.call("GET", `/shell/commands/a?wait_for_seconds=${wait}`);
  await read("0.5");
  expect(waits.at(-1)).toBe(500);
  for (const wait of ["", "soon", "601"])
    expectRefusal(await read(wait), 400, "InvalidRequest", "wait_for_seconds");

  await machine.disconnect();
  expectRefusal(await session.call("POST", "/shell"), 503, "RunnerOffline");
});
