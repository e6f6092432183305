import type { Command } from "commander";
import { runnerPaths } from "../../runner/system/data-dir.ts";
import { DEFAULT_DATA } from "../options/places.ts";

/** What the `demo` harness launches. It is for runners, so the help does not list it. */
export function addDemoAgent(program: Command): void {
  program
    .command("demo-agent", { hidden: true })
    .description("run the demo agent, speaking ACP on stdio")
    .argument("[dir]", "where it keeps its sessions", runnerPaths(DEFAULT_DATA).demo)
    .action(async (folder: string) => {
      const { runDemoAgent } = await import("../../runner/demo/agent.ts");
      await runDemoAgent(folder);
    });
}
