import type { Command } from "commander";
import { ALLOWANCES } from "../../runner/config.ts";
import { withDataFlag, withRunnerFlags, withServerFlags } from "../flags.ts";
import { shortPath } from "../listing.ts";
import { describeMachine, type RunnerFlags, seeOff, startRunner } from "../local-runner.ts";
import { type LocalServer, type ServerFlags, signInLink, startServer } from "../local-server.ts";
import { stopRequested } from "../signals.ts";
import { invocation, stdout } from "../terminal.ts";

export function addUp(program: Command): void {
  const command = program.command("up").description("start a local server and a runner together");
  withDataFlag(withRunnerFlags(withServerFlags(command))).action(up);
}

async function up(flags: ServerFlags & RunnerFlags): Promise<void> {
  const stop = stopRequested();
  const machine = describeMachine({ ...flags, allow: flags.allow ?? [...ALLOWANCES] });
  const server = await startServer(flags);
  try {
    const target = { server: { url: server.url, direct: true }, token: server.token };
    const link = await signInLink(server);
    // The one way its own server can be away is reported by `died`.
    const runner = startRunner(flags, machine, target, () => undefined);
    void runner.connected.then(() => greet(server, link, machine.roots.paths));
    try {
      await Promise.race([stop, server.died, runner.refused]);
    } finally {
      await seeOff(runner, machine);
    }
  } finally {
    await server.stop();
  }
}

function greet(server: LocalServer, link: string, roots: string[]): void {
  const { bold, dim } = stdout.style;
  stdout.line(`Longline is up at ${bold(server.url)}`);
  stdout.line(dim(`Agents may work in ${roots.map(shortPath).join(", ")}`));
  stdout.line();
  stdout.line("Open the console. The link signs one browser in, within 15 minutes:");
  stdout.line(`  ${bold(link)}`);
  stdout.line();
  stdout.line(
    `Or try it in another terminal${invocation() === "longline" ? "" : ", from this folder"}. The demo agent has no model and needs no login:`,
  );
  stdout.line(`  ${bold(`${invocation()} run "Look around" --harness demo`)}`);
  stdout.line();
  stdout.line(dim(`\`${invocation()} agents\` lists the real agents. Ctrl-C stops Longline.`));
}
