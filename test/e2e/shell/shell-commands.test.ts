import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import which from "which";
import { identify } from "../../../runner/system/processes.ts";
import { MAX_KEPT_OUTPUT_LENGTH, OUTPUT_PAGE_LENGTH } from "../../../shared/limits.ts";
import { eventually } from "../../support/eventually.ts";
import { script } from "../../support/follower.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";
import { gone, held, shellOf } from "./shell-rig.ts";

/** Startup files as people keep them: vi keys, a theme that redraws the prompt, aliases, strict options. */
const STARTUP = {
  bash: `set -o vi -o noclobber -u; alias mv='mv -i' env=false printf=false greet='echo hello'
    PROMPT_COMMAND='PS1="\\w\\n> "; false'; export FROM_STARTUP=yes; echo Welcome`,
  zsh: `bindkey -v; setopt noclobber nounset; alias mv='mv -i' env=false greet='echo hello'
    precmd() { PS1=$'%~\\n> '; false }; export FROM_STARTUP=yes; echo Welcome`,
};

const stack = new Stack();
beforeAll(() => stack.startServer());
afterAll(() => stack.stop());

async function startRunner(config, env) {
  await stack.runner?.kill();
  stack.configure({ config: { allow: ["shell"], ...config } });
  await stack.startRunner({ env });
}

describe.each(["bash", "zsh"])("in %s", (name) => {
  let shell;
  beforeAll(async () => {
    await startRunner(
      { pass_env: ["PASSED"] },
      { SHELL: which.sync(name), PASSED: "on", ANTHROPIC_API_KEY: "not-for-shells" },
    );
    writeFileSync(join(stack.home, `.${name}rc`), STARTUP[name]);
    shell = await shellOf(stack);
  });
  afterEach(() => shell.status({ command_running: false }));

  test("the directory and variables last, and a background command starts from them", async () => {
    expect(await shell.output("greet; pwd")).toBe(`hello\n${stack.workspace}\n`);
    await shell.output("mkdir -p 'a;b é' && cd 'a;b é'; own=1; export SHARED=$'two\\nlines'");
    const where = join(stack.workspace, "a;b é");
    expect(await shell.output('echo "$PWD $own"')).toBe(`${where} 1\n`);
    expect(
      await shell.output('echo "$PWD $SHARED $FROM_STARTUP $#" >&2', { background: true }),
    ).toBe(`${where} two\nlines yes 0\n`);
    expect(await shell.status()).toMatchObject({ cwd: where, shell: which.sync(name) });

    const env = await shell.output("command env");
    expect(env).toContain("PASSED=on");
    expect(env).not.toMatch(new RegExp(`not-for-shells|${OWNER_TOKEN}|longline_|ZDOTDIR`));
  });

  test("any text is one command, with its own exit code and exactly its output", async () => {
    for (const [command, exit_code, output] of [
      ["echo -n no newline", 0, "no newline"],
      ["(exit 7)", 7, ""],
      ["-x 2>/dev/null || echo dash", 0, "dash\n"],
      [`echo 'a!b' "c'd" '\\' é 🙂`, 0, "a!b c'd \\ é 🙂\n"],
      ["cat <<'END'\n\tone !!\n$two\nEND\nfalse", 1, "\tone !!\n$two\n"],
      ["# only a comment\ntrue", 0, ""],
      ["echo $'\\e[31mred\\e[m\\e]0;title\\a'", 0, "red\n"],
      [`: ${"x".repeat(20_000)}; echo long`, 0, "long\n"],
      ["test -t 0 && test -t 1", 0, ""],
      ["set -x", 0, expect.not.stringContaining("longline")],
      ["{ set +x; } 2>/dev/null", 0, expect.not.stringContaining("longline")],
    ]) {
      expect(await shell.run(command), command).toMatchObject({ exit_code, output });
    }
    for (const unfinished of ["echo 'open", "if true", "for x in a; do"]) {
      expect(await shell.run(unfinished), unfinished).toMatchObject({ status: "completed" });
    }
  });

  test("output that looks like a prompt, or like the shell's own marks, completes nothing", async () => {
    const barrier = stack.barrier();
    const fakes = "\\e]133;D;0\\a\\e]133;A\\a> \\e]133;B\\a\\e]7770;guess;done;0;1;1\\a\\n$ end";
    const running = await shell.start(`echo $'${fakes}'; ${held(barrier)}; (exit 4)`);
    await shell.prints(running, /end/);
    expect(await shell.read(running.execution_id)).toMatchObject({ status: "running" });
    barrier.release();
    expect(await shell.result(running)).toMatchObject({ exit_code: 4 });
  });

  test("a command takes input and a size, and a late interrupt cannot hit the next", async () => {
    const first = await shell.start("echo asking; head -n 1 >/dev/null; stty size; cat");
    await shell.prints(first, /asking/);
    await shell.resize({ cols: 91, rows: 17 });
    await shell.input("answer\ragain\r");
    await shell.prints(first, /17 91\nagain/);
    expect(await shell.interrupt(first.command_generation)).toEqual({ interrupted: true });
    expect(await shell.result(first)).toMatchObject({ exit_code: 130 });

    const barrier = stack.barrier();
    const next = await shell.start(held(barrier));
    expect(next.command_generation).toBe(first.command_generation + 1);
    expect(await shell.interrupt(first.command_generation)).toEqual({ interrupted: false });
    barrier.release();
    expect(await shell.result(next)).toMatchObject({ exit_code: 0 });
  });

  test("a typed command is a foreground command, and a half-typed one is neither run nor lost", async () => {
    await shell.input("cat\r");
    const typed = await shell.status({ command: "cat" });
    expect(typed).toMatchObject({ command_running: true, execution_id: null });
    await expect(shell.run("true")).rejects.toMatchObject({
      type: "CommandAlreadyRunning",
      message: expect.stringContaining("`cat`"),
    });
    await shell.interrupt(typed.command_generation);
    await shell.status({ command_running: false });

    const file = join(stack.root, `half-typed-${name}`);
    await shell.input(`touch '${file}'`);
    expect(await shell.output("echo alone")).toBe("alone\n");
    expect(existsSync(file)).toBe(false);
    await shell.input(name === "bash" ? "\x1b[A\x1b[A\r" : "\r");
    await eventually(() => existsSync(file));
  });

  test("reading the startup file again leaves completion working", async () => {
    await shell.run(`source ~/.${name}rc`);
    expect(await shell.run("(exit 3)")).toMatchObject({ exit_code: 3 });
  });

  test("of commands sent at once one runs, and a retry never runs again", async () => {
    const [barrier, file] = [stack.barrier(), join(stack.root, "runs")];
    const command = `echo ran | tee -a '${file}'; ${held(barrier)}`;
    const ids = ["one", "one", "two", "two", "three"];
    const sent = await Promise.allSettled(
      ids.map((execution_id) => shell.start(command, { execution_id })),
    );
    const started = sent.flatMap(({ value }) => value ?? []);
    const { execution_id } = started[0];
    expect(started.map((it) => it.execution_id)).toEqual(ids.filter((it) => it === execution_id));
    barrier.release();
    const result = await shell.result(started[0]);

    await shell.close();
    expect(await shell.run(command, { execution_id })).toEqual(result);
    expect(await shell.state()).toEqual({ open: false, status: null });
    await expect(shell.run("other", { execution_id })).rejects.toMatchObject({ type: "Conflict" });
    await shell.output("true");
    expect(readFileSync(file, "utf8")).toBe("ran\n");
    rmSync(file);
  });

  test("output is paged by cursor, and says where it was cut", async () => {
    const whole = Array.from({ length: 80_000 }, (_, at) => `${at + 1}\n`).join("");
    const last = await shell.run("seq 80000");
    expect(last).toMatchObject({ truncated: true, has_more: false, next_cursor: whole.length });
    expect(last.output).toBe(whole.slice(-OUTPUT_PAGE_LENGTH));

    const pages = [await shell.read(last.execution_id, { cursor: 0 })];
    while (pages.at(-1).has_more)
      pages.push(await shell.read(last.execution_id, { cursor: pages.at(-1).next_cursor }));
    expect(pages.map(({ truncated }) => truncated)).toEqual([true, false, false, false]);
    expect(pages.map(({ output }) => output).join("")).toBe(whole.slice(-MAX_KEPT_OUTPUT_LENGTH));
    await expect(shell.read(last.execution_id, { cursor: 1e7 })).rejects.toThrow(/^cursor/);
    await expect(shell.read("never-sent")).rejects.toMatchObject({ type: "NotFound" });
  });

  test("a background command is stopped alone, with what it started", async () => {
    const [one, other] = await Promise.all(
      [1, 2].map(() => shell.start("(sleep 600 & echo $!); sleep 600", { background: true })),
    );
    const orphan = identify(Number((await shell.prints(one, /(\d+)\n/))[1]));
    expect(await shell.stop(one.execution_id)).toMatchObject({ exit_code: 143 });
    await gone(orphan);
    expect((await shell.status()).background).toMatchObject([{ execution_id: other.execution_id }]);
    await shell.stop(other.execution_id);
  });

  test("reset and `exit` end all that the shell started, and generations go on", async () => {
    const orphan = await shell.orphan();
    const stuck = await shell.start("kept=1; trap '' INT HUP TERM; sleep 600");
    expect(await shell.reset()).toMatchObject({ transition: "created" });
    await gone(orphan);
    expect(await shell.result(stuck)).toMatchObject({ status: "completed", exit_code: null });
    expect(await shell.run('echo "$PWD$(set | grep ^kept=)"')).toMatchObject({
      output: `${stack.workspace}\n`,
      command_generation: stuck.command_generation + 1,
    });

    const another = await shell.orphan();
    expect(await shell.run("exit 5")).toMatchObject({ status: "completed", exit_code: 5 });
    expect(await shell.output("echo again")).toBe("again\n");
    await gone(another);
  });
});

describe("for the agent", () => {
  const KEY = "a-key-that-the-agent-has";
  const config = { allow: ["shell"], pass_env: ["SOME_API_KEY"] };
  const run = (command) => script({ tool: { name: "assistant_shell_run", args: { command } } });
  const listed = async () =>
    (await stack.client.describe()).tools.assistant.tools.includes("assistant_shell_run");

  test("switched on while the runner runs, the agent shares the person's shell, by their leave", async () => {
    await startRunner(config, { SOME_API_KEY: KEY });
    expect(await listed()).toBe(false);
    stack.configure({ config: { ...config, experimental: { agent_shell: true } } });
    await eventually(listed);

    const session = await stack.session();
    await stack.client.shell.run(session.id, { command: "mine=42" });
    const { path } = stack.barrier();
    const command = `touch '${path}'; echo $mine $SOME_API_KEY`;
    async function answered(option) {
      const turn_id = await session.send(run(command));
      const asked = await session.sees("permission_asked", { turn_id });
      expect(asked.tool_call).toMatchObject({ kind: "execute", input: { command } });
      await stack.client.answer(session.id, asked.permission_id, option);
      return (await session.ends(turn_id)).text;
    }
    expect(await answered("deny")).toMatch(/^refused: Permission was refused/);
    expect(existsSync(path)).toBe(false);
    expect(JSON.parse(await answered("allow"))).toMatchObject({ output: "42 [masked]\n" });
    expect(existsSync(path)).toBe(true);

    expect((await session.turn(run(`echo ${KEY}`))).text).toMatch(/^refused: .*credential/);
    expect(session.all("permission_asked")).toHaveLength(2);
  });
});
