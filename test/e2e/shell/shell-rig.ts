import { Terminal } from "@xterm/headless";
import { expect } from "vitest";
import { identify, isAlive } from "../../../runner/system/processes.ts";
import { eventually } from "../../support/eventually.ts";

export const ALLOWED = { config: { allow: ["shell"] } };

/** A command that runs until the test releases the barrier. */
export const held = ({ path }) => `until [ -e '${path}' ]; do sleep 0.02; done`;

/** A new session's shell: the SDK's calls without the id, and what tests do with them most. */
export async function shellOf(stack, body = {}) {
  const { session_id: id } = await stack.client.create({ harness: "scripted", ...body });
  const { shell: sdk } = stack.client;
  const calls = [
    "attach",
    "state",
    "reset",
    "close",
    "read",
    "stop",
    "interrupt",
    "input",
    "resize",
  ];
  const shell = {
    id,
    ...Object.fromEntries(calls.map((name) => [name, (...args) => sdk[name](id, ...args)])),
    run: (command, more = {}) => sdk.run(id, { command, wait_for_seconds: 40, ...more }),
    start: (command, more = {}) => sdk.run(id, { command, wait_for_seconds: 0, ...more }),
    result: ({ execution_id }) => sdk.read(id, execution_id, { wait_for_seconds: 40 }),
    prints: ({ execution_id }, pattern) =>
      eventually(async () => pattern.exec((await sdk.read(id, execution_id)).output)),
    /** The output of a command that must succeed. */
    async output(command, more = {}) {
      const result = await shell.run(command, more);
      expect(result, command).toMatchObject({ status: "completed", exit_code: 0 });
      return result.output;
    },
    /** Attaches until the probe is answered, which on a busy machine may not be the first time. */
    attached: () =>
      eventually(async () => {
        const answer = await sdk.attach(id);
        return answer.status && answer;
      }),
    status: (wanted = {}) =>
      eventually(async () => {
        const { status } = await sdk.state(id);
        return status && Object.entries(wanted).every(([key, it]) => status[key] === it) && status;
      }),
    /** A process that the shell has orphaned, and that does not mind a hang-up. */
    async orphan() {
      const pid = await shell.output("(nohup sleep 600 >/dev/null 2>&1 & echo $!)");
      const orphan = identify(Number(pid));
      expect(isAlive(orphan)).toBe(true);
      return orphan;
    },
  };
  return shell;
}

export const gone = (...ids) => eventually(() => !ids.some(isAlive));

/** A real terminal emulator, and the text that it shows. */
export class Display {
  readonly terminal = new Terminal({ cols: 100, rows: 30, allowProposedApi: true });

  get text() {
    const { active } = this.terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, at) => active.getLine(at));
    return lines.map((line) => line.translateToString(true)).join("\n");
  }

  shows(pattern) {
    return eventually(
      () => pattern.exec(this.text),
      () => `${pattern} in:\n${this.text.slice(-2000)}`,
    );
  }
}

/** Such an emulator on a session's shell. */
export class Watcher extends Display {
  raw = "";
  online = null;
  ended = null;
  /** While it is set, nothing is reported as drawn. */
  stalled = null;

  constructor(client, id) {
    super();
    const { terminal } = this;
    this.connection = client.shell.terminal(id, {
      onOutput: async (data, screen) => {
        this.raw += data;
        if (screen) terminal.write("\x1bc", () => terminal.resize(screen.cols, screen.rows));
        await new Promise((drawn) => terminal.write(data, drawn));
        await this.stalled;
      },
      onPresence: (online) => Object.assign(this, { online }),
      onClosed: (exitCode) => Object.assign(this, { ended: { exitCode } }),
      onError: (error) => Object.assign(this, { ended: { refused: error.type } }),
    });
    terminal.onData((answer) => this.connection.type(answer));
  }
}
