import type { Command } from "commander";
import type { RunnerFlags } from "../hosting/local-runner.ts";
import { type ServerFlags, startServer } from "../hosting/local-server.ts";
import { withDataFlag, withRunnerFlags, withServerFlags } from "../options/flags.ts";
import { stopRequested } from "../output/signals.ts";

export function addUp(program: Command): void {
  const command = program.command("up").description("start a local server and a runner together");
  withDataFlag(withRunnerFlags(withServerFlags(command))).action(up);
}

async function up(flags: ServerFlags & RunnerFlags): Promise<void> {
  const stop = stopRequested();
  // Reading the runner's code takes as long as workerd's start, so the two overlap.
  const [server, { runBeside }] = await Promise.all([
    startServer(flags),
    import("../hosting/runner-beside.ts"),
  ]);
  try {
    await runBeside(server, flags, stop);
  } finally {
    await server.stop();
  }
}
