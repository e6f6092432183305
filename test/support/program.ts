import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { eventually } from "./eventually.ts";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** One run of the built CLI. */
export class Program {
  stdout = "";
  stderr = "";
  readonly child;
  /** Resolves with the exit code. */
  readonly exited;

  constructor(args, { cwd, env, node = process.execPath, cli = CLI }) {
    this.child = spawn(node, [cli, ...args], { cwd, env });
    for (const name of ["stdout", "stderr"]) {
      this.child[name].setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    }
    this.exited = once(this.child, "close").then(([code]) => code);
  }

  get output() {
    return this.stdout + this.stderr;
  }

  get running() {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits for the output to match, and returns the match. */
  prints(pattern) {
    return eventually(
      () => pattern.exec(this.output),
      () => `${pattern} in:\n${this.output}`,
    );
  }

  async kill(signal = "SIGKILL") {
    this.child.kill(signal);
    return this.exited;
  }
}
