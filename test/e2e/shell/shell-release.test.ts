import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { describeMachine } from "../../../cli/hosting/local-runner.ts";
import { Shells } from "../../../runner/shell/shells.ts";
import { CLI } from "../../support/program.ts";
import { Stack } from "../../support/stack.ts";

let [stack, shells, target] = [];

beforeEach(() => {
  stack = new Stack();
  stack.configure();
  const machine = describeMachine({
    data: stack.data,
    config: stack.configFile,
    root: [stack.workspace],
  });
  shells = new Shells({
    machine,
    runnerId: "runner",
    hostScript: join(dirname(CLI), "shell-host.js"),
  });
  target = { session_id: crypto.randomUUID(), workdir: stack.workspace };
});
afterEach(() => stack.stop());

/** What running a first command does before it hands the command over. */
async function openForCommand() {
  await shells.whenReady(target.session_id);
  await shells.ensure(target);
  return (await shells.whenReady(target.session_id)).open;
}

const hasShell = () => stack.shellHostOf({ id: target.session_id }) !== undefined;
const hasFolder = () => existsSync(join(stack.paths.sessions, target.session_id));

test("a first command opens a shell, which goes with its session", async () => {
  expect([await openForCommand(), hasShell(), hasFolder()]).toEqual([true, true, true]);
  await shells.release(target.session_id, "deleted");
  expect([hasShell(), hasFolder()]).toEqual([false, false]);
});

test.each([
  ["deleted", "NotFound"],
  ["ended", "Ended"],
])(
  "a command that comes just before or after its session is %s opens no shell",
  async (because, type) => {
    const before = openForCommand().catch((error) => error);
    await shells.release(target.session_id, because);
    const after = openForCommand().catch((error) => error);
    expect([await before, await after]).toMatchObject([{ type }, { type }]);
    expect([hasShell(), hasFolder()]).toEqual([false, false]);
  },
);

test("a session that is deleted while its shell is starting gets no command to it", async () => {
  await shells.ensure(target);
  const waiting = shells.whenReady(target.session_id).catch((error) => error);
  await shells.release(target.session_id, "deleted");
  expect(await waiting).toMatchObject({ type: "NotFound" });
  expect([hasShell(), hasFolder()]).toEqual([false, false]);
});
