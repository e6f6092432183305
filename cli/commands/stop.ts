import type { Command } from "commander";
import { runnerPaths } from "../../runner/data-dir.ts";
import { liveAgents, stopAgents, stopOrphans } from "../../runner/live-agents.ts";
import { SetupError } from "../../runner/system/files.ts";
import { runnerData } from "../connection.ts";
import { describeAgent } from "../listing.ts";
import { stdout } from "../terminal.ts";

export function addStop(program: Command): void {
  program
    .command("stop")
    .description("stop agents on this machine; it needs no server")
    .argument("[id]", "one session's id, or the start of it (default: all)")
    .option("--data <dir>", "the runner's data directory (default: the last one used)")
    .addHelpText(
      "after",
      "\nAn open turn fails as interrupted. Its output so far is kept, and the session can go on later\nif its agent can load an earlier session.",
    )
    .action(stop);
}

async function stop(id: string | undefined, flags: { data?: string }): Promise<void> {
  // An empty variable in a script must not come to mean every agent.
  if (id?.trim() === "") throw new SetupError("The session id is blank.");
  const { epochs } = runnerPaths(runnerData(flags.data));
  const wanted = (sessionId: string): boolean =>
    sessionId.startsWith(id?.trim().toLowerCase() ?? "");
  const agents = liveAgents(epochs).filter(({ order }) => wanted(order.session_id));
  if (id !== undefined && new Set(agents.map(({ order }) => order.session_id)).size > 1) {
    throw new SetupError(`Several sessions have an id that starts with "${id}". Give more of it.`);
  }
  await Promise.all([stopAgents(agents), stopOrphans(epochs, wanted)]);
  for (const agent of agents) stdout.line(`Stopped ${describeAgent(agent)}`);
  if (agents.length > 0) return;
  if (id !== undefined) throw new SetupError(`No agent is running here for session "${id}".`);
  stdout.line("No agent is running on this machine.");
}
