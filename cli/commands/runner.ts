import type { Command } from "commander";
import { savedIdentity } from "../../runner/identity.ts";
import { findServer, noServer } from "../connection.ts";
import { withDataFlag, withRunnerFlags } from "../flags.ts";
import { shortPath } from "../listing.ts";
import { describeMachine, type RunnerFlags, seeOff, startRunner } from "../local-runner.ts";
import { stopRequested } from "../signals.ts";
import { oneLine, stderr, stdout } from "../terminal.ts";

export function addRunner(program: Command): void {
  const command = program
    .command("runner")
    .description("start a runner alone: it dials a server and runs agents on this machine")
    .option("--server <url>", "the server's address (default: LONGLINE_URL, or the last one used)");
  withDataFlag(withRunnerFlags(command))
    .addHelpText(
      "after",
      "\nThe first time, set LONGLINE_TOKEN to the owner's token. The runner trades it for its own.",
    )
    .action(runRunner);
}

async function runRunner(flags: RunnerFlags & { server?: string }): Promise<void> {
  const stop = stopRequested();
  const machine = describeMachine(flags);
  const named = flags.server ?? (process.env.LONGLINE_URL || undefined);
  const target = findServer(named ?? savedIdentity(machine.paths.identity)?.server.url);
  if (!target) throw noServer();
  const roots = machine.roots.paths.map(shortPath).join(", ");
  const runner = startRunner(flags, machine, target, (trouble) => {
    if (trouble) stderr.line(`${oneLine(trouble)} Trying again.`);
    else stdout.line(`Connected to ${target.server.url}. Agents may work in ${roots}`);
  });
  try {
    await Promise.race([stop, runner.refused]);
  } catch (error) {
    runner.stop();
    throw error;
  }
  await seeOff(runner, machine);
}
