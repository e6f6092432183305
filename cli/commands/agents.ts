import type { Command } from "commander";
import type { Readiness } from "../../runner/node-client.ts";
import { describeProgress } from "../../shared/presentation/readiness.ts";
import { chooseMachine, type MachineFlags, withMachineFlag } from "../options/machine-flag.ts";
import { checkEach, describeReadiness } from "../output/readiness.ts";
import { printJson, stderr, stdout } from "../output/terminal.ts";

const PROGRESS_EVERY_SECONDS = 5;

interface AgentsFlags extends MachineFlags {
  json?: boolean;
  check?: boolean;
  account?: string;
}

export function addAgents(program: Command): void {
  const agents = program
    .command("agents")
    .description("see which agents are ready on a machine, and install them");
  const common = (command: Command): Command =>
    withMachineFlag(command).option("--json", "print one result a line");

  common(agents.command("list", { isDefault: true }))
    .description("check every agent, and name its next step; no model is asked anything")
    .option("--no-check", "start no agent, and show what was last found")
    .action(list);

  common(agents.command("check"))
    .description("check one agent; exits 0 only if it is ready")
    .argument("<harness>")
    .option("--account <name>", "an account from the runner's config")
    .action(check);

  common(agents.command("install"))
    .description("download an agent from the catalogue, and check it")
    .argument("<harness>")
    .action(install);
}

async function list(flags: AgentsFlags): Promise<void> {
  const { client, runner } = await chooseMachine(flags);
  const { items } = await client.settings.readiness(runner.id);
  for (const item of flags.check ? await checkEach(client, runner.id, items) : items) {
    print(item, flags);
  }
}

async function check(harness: string, flags: AgentsFlags): Promise<void> {
  const { client, runner } = await chooseMachine(flags);
  const found = await client.settings.check(runner.id, harness, flags.account);
  print(found, flags);
  if (found.state !== "ready") process.exitCode = 1;
}

async function install(harness: string, flags: AgentsFlags): Promise<void> {
  const { client, runner } = await chooseMachine(flags);
  let nextAt = 0;
  function onProgress({ progress }: Readiness): void {
    if (!progress || progress.seconds < nextAt) return;
    nextAt = progress.seconds + PROGRESS_EVERY_SECONDS;
    stderr.line(stderr.style.dim(describeProgress(progress)));
  }
  const found = await client.settings.install(runner.id, harness, { onProgress });
  print(found, flags);
  if (found.state === "failed") process.exitCode = 1;
}

function print(item: Readiness, { json }: AgentsFlags): void {
  if (json) {
    printJson(item);
    return;
  }
  const { green, yellow, red } = stdout.style;
  const mark = item.state === "failed" ? red("✗") : yellow("-");
  stdout.line(`${item.state === "ready" ? green("✓") : mark} ${describeReadiness(item, "  ")}`);
}
