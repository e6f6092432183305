import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchHost } from "../../../runner/shell/launch.ts";
import { ShellDir } from "../../../runner/shell/shell-dir.ts";
import { isAlive, signal } from "../../../runner/system/processes.ts";
import { sessionFolder } from "../../../runner/system/session-folders.ts";
import { MAX_BACKGROUND_COMMANDS, MAX_SHELLS } from "../../../shared/limits.ts";
import { eventually } from "../../support/eventually.ts";
import { CLI } from "../../support/program.ts";
import { Stack } from "../../support/stack.ts";
import { ALLOWED, gone, held, shellOf } from "./shell-rig.ts";

let stack;
beforeAll(async () => {
  stack = await Stack.start(ALLOWED);
});
afterAll(() => stack?.stop());

const folderOf = ({ id }) => join(stack.paths.sessions, id);

/** Holds a command at a barrier through all that may happen meanwhile. `attachTwice` differs by test. */
async function throughTheBarrier(attachTwice) {
  const shell = await shellOf(stack);
  const [barrier, refused] = [stack.barrier(), stack.barrier()];
  expect(await shell.attach()).toMatchObject({ transition: "created" });
  const first = await shell.start(`kept=yes; echo before; ${held(barrier)}; echo after`);
  expect(first).toMatchObject({ status: "running", command_generation: 1, exit_code: null });

  await attachTwice(shell, first);
  await expect(shell.run(`touch '${refused.path}'`)).rejects.toMatchObject({
    type: "CommandAlreadyRunning",
    status: 409,
    message: expect.stringContaining("kept=yes"),
    details: { command_started: false, command_generation: 1, execution_id: first.execution_id },
  });
  expect(await shell.run("echo beside; exit 3", { background: true })).toMatchObject({
    status: "completed",
    exit_code: 3,
    output: "beside\n",
    command_generation: null,
  });
  const beside = await shell.start(`${held(barrier)}; echo too`, { background: true });

  await Promise.all([stack.runner.kill(), stack.killServer()]);
  await stack.startServer();
  await stack.startRunner();
  expect(await shell.attached()).toMatchObject({
    transition: "attached_existing",
    status: { command_running: true, command_generation: 1 },
  });
  barrier.release();
  expect(await shell.result(first)).toMatchObject({
    status: "completed",
    exit_code: 0,
    command_generation: 1,
    output: "before\nafter\n",
  });
  expect(await shell.result(beside)).toMatchObject({ exit_code: 0, output: "too\n" });
  expect(await shell.run("echo $kept")).toMatchObject({ output: "yes\n", command_generation: 2 });
  expect(existsSync(refused.path)).toBe(false);
  expect(await stack.client.get(shell.id)).toMatchObject({ state: "dormant" });
  await shell.close();
}

async function expectUnknownTwice(shell) {
  const unknown = { transition: "attached_existing", status: null };
  expect([await shell.attach(), await shell.attach()]).toEqual([unknown, unknown]);
}

test("a command outlives attaching, a refused command, and the runner and server being killed", () =>
  throughTheBarrier(async (shell, { execution_id }) => {
    const status = { command_running: true, command_generation: 1, execution_id };
    const running = { transition: "attached_existing", status };
    expect([await shell.attached(), await shell.attached()]).toMatchObject([running, running]);
  }));

test("so it does when the status probe fails", () =>
  throughTheBarrier(async (shell) => {
    const socket = join(folderOf(shell), "shell", "socket");
    renameSync(socket, `${socket}.away`);
    await expectUnknownTwice(shell);
    renameSync(`${socket}.away`, socket);
  }));

test("so it does when the status probe hangs", () =>
  throughTheBarrier(async (shell) => {
    const host = stack.shellHostOf(shell);
    signal(host, "SIGSTOP");
    await expectUnknownTwice(shell);
    signal(host, "SIGCONT");
  }));

test("attaching at once opens one shell", async () => {
  const shell = await shellOf(stack);
  const answers = await Promise.all([1, 2, 3, 4].map(() => shell.attach()));
  expect(answers.filter(({ transition }) => transition === "created")).toHaveLength(1);
  await shell.close();
});

test("after its host is killed, a command is not run again, and what it left is stopped", async () => {
  const shell = await shellOf(stack);
  const [orphan, file] = [await shell.orphan(), join(stack.root, "runs")];
  const command = `echo ran | tee -a '${file}'; sleep 600`;
  const running = await shell.start(command);
  await shell.prints(running, /ran/);
  const host = stack.shellHostOf(shell);
  signal(host, "SIGKILL");
  await gone(host);

  expect(await shell.attach()).toMatchObject({ transition: "created" });
  expect(isAlive(orphan)).toBe(false);
  expect(await shell.run(command, { execution_id: running.execution_id })).toMatchObject({
    status: "completed",
    exit_code: null,
  });
  expect(readFileSync(file, "utf8")).toBe("ran\n");
  await shell.close();
});

/** Sessions with a shell each, and the processes that must go with it. */
function busyShells(count) {
  return Promise.all(
    Array.from({ length: count }, async () => {
      const shell = await shellOf(stack);
      const orphan = await shell.orphan();
      return { ...shell, processes: [orphan, stack.shellHostOf(shell)] };
    }),
  );
}

test.each(["online", "offline"])(
  "ending a session stops its shell and deleting it also removes its folder, with the runner %s",
  async (runner) => {
    const [ended, deleted, kept] = await busyShells(3);
    const foreign = sessionFolder(stack.paths.sessions, crypto.randomUUID(), crypto.randomUUID());
    if (runner === "offline") await stack.runner.kill();
    await stack.client.end(ended.id);
    await stack.client.delete(deleted.id);
    if (runner === "offline") await stack.startRunner();

    await gone(...ended.processes, ...deleted.processes);
    await eventually(() => !existsSync(folderOf(deleted)));
    expect([folderOf(ended), folderOf(kept), foreign].map(existsSync)).toEqual([true, true, true]);
    expect(kept.processes.map(isAlive)).toEqual([true, true]);
    await expect(ended.attach()).rejects.toMatchObject({ type: "Ended" });
    await kept.close();
  },
);

test("`longline stop` stops one session's shell, or all", async () => {
  const [one, other] = await busyShells(2);
  const { stdout } = await stack.run(["stop", one.id.slice(0, 8), "--data", stack.data]);
  expect(stdout).toMatch(new RegExp(`^Stopped ${one.id.slice(0, 8)}  shell .*work space\n$`));
  expect([...one.processes, ...other.processes].map(isAlive)).toEqual([false, false, true, true]);
  await stack.run(["stop", "--data", stack.data]);
  expect(other.processes.map(isAlive)).toEqual([false, false]);
});

test("a shell that nobody uses stops by itself, but not under a running command", async () => {
  const [idle, working] = [await shellOf(stack), await shellOf(stack)];
  const { id: runner } = (await stack.client.describe()).runners[0];
  async function open({ id }) {
    const { sessions } = stack.paths;
    const log = join(sessionFolder(sessions, id, runner), "log");
    const shell = { path: "/bin/bash", dialect: "bash" };
    const spec = { sessions, session_id: id, shell, env: stack.env, idle_ms: 2000, log };
    await launchHost(join(CLI, "../shell-host.js"), new ShellDir(sessions, id), stack.root, spec);
    return stack.shellHostOf({ id });
  }
  // On a busy machine a shell may stop for idleness before its command arrives.
  const workingHost = await eventually(async () => {
    await working.close();
    const host = await open(working);
    const started = await working.start("sleep 600").catch(() => null);
    return started && stack.shellHostOf(working)?.pid === host.pid && host;
  });
  await gone(await open(idle));
  expect(isAlive(workingHost)).toBe(true);
  await working.close();
});

test("a shell stuck in its startup file refuses a command, which then never runs", async () => {
  await stack.runner.kill();
  await stack.startRunner({ env: { SHELL: "/usr/bin/fish" } });
  onTestFinished(() => rmSync(join(stack.home, ".bashrc")));
  writeFileSync(join(stack.home, ".bashrc"), "read -p 'Update now? ' answer");
  const [shell, never] = [await shellOf(stack), stack.barrier()];
  await expect(shell.run(`touch '${never.path}'`)).rejects.toMatchObject({
    type: "Conflict",
    details: { command_started: false },
  });
  expect(await shell.status()).toMatchObject({
    ready: false,
    shell: expect.stringMatching(/bash$/),
  });
  await shell.input("no\r");
  expect(await shell.output("echo $answer")).toBe("no\n");
  expect(existsSync(never.path)).toBe(false);
  await shell.close();
});

test("a shell's background commands, and a machine's shells, are refused past their limits", async () => {
  const [shell, another] = [await shellOf(stack), await shellOf(stack)];
  const beside = () => shell.start("exec sleep 600", { background: true });
  const [first] = await Promise.all(Array.from({ length: MAX_BACKGROUND_COMMANDS }, beside));
  await expect(beside()).rejects.toMatchObject({
    type: "RateLimited",
    details: { command_started: false },
  });
  await shell.stop(first.execution_id);
  expect(await beside()).toMatchObject({ status: "running" });

  // One host stands for them all, since each real one takes 100 MB.
  const record = new ShellDir(stack.paths.sessions, shell.id).record();
  for (let open = 1; open < MAX_SHELLS; open += 1) {
    const id = crypto.randomUUID();
    sessionFolder(stack.paths.sessions, id, crypto.randomUUID());
    new ShellDir(stack.paths.sessions, id).save(record);
  }
  await expect(another.attach()).rejects.toMatchObject({ type: "RateLimited" });
  await shell.close();
  expect(await another.attach()).toMatchObject({ transition: "created" });
  await another.close();
});

test("another server leaves a shell alone; revoking the machine stops it", async () => {
  const [shell] = await busyShells(1);
  const elsewhere = new Stack();
  onTestFinished(() => elsewhere.stop());
  await Promise.all([elsewhere.startServer(), stack.runner.kill()]);
  await stack.startRunner({ url: elsewhere.url });
  await elsewhere.client.create({ harness: "scripted" });
  await stack.runner.kill();
  await stack.startRunner();
  expect(await shell.attach()).toMatchObject({ transition: "attached_existing" });

  await stack.client.revokeRunner((await stack.client.describe()).runners[0].id);
  await stack.runner.exited;
  expect(shell.processes.map(isAlive)).toEqual([false, false]);
  await stack.startRunner();
});
