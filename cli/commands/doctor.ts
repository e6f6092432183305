import { accessSync, constants, existsSync } from "node:fs";
import type { Command } from "commander";
import { runnerPaths } from "../../runner/data-dir.ts";
import { EpochDir } from "../../runner/epoch-dir.ts";
import { liveAgents } from "../../runner/live-agents.ts";
import type { Descriptor } from "../../runner/node-client.ts";
import { loginAdvice, traitsOf } from "../../shared/catalogue.ts";
import { VERSION } from "../../shared/version.ts";
import { connect, runnerData } from "../connection.ts";
import { explain } from "../explain.ts";
import { describeAgent, shortPath } from "../listing.ts";
import { configFile, describeMachine } from "../local-runner.ts";
import { serverLog } from "../local-server.ts";
import { oneLine, stdout } from "../terminal.ts";

type Verdict = "ok" | "note" | "fault";

interface DoctorFlags {
  data?: string;
  config?: string;
}

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("check the set-up, and name the remedy for whatever is wrong")
    .option("--data <dir>", "the runner's data directory (default: the last one used)")
    .option("--config <file>", "the runner's config file to check")
    .addHelpText("after", "\nThe exit code is 1 if anything would keep a turn from running.")
    .action(doctor);
}

function report(verdict: Verdict, text: string): void {
  const { green, yellow, red } = stdout.style;
  stdout.line(`  ${{ ok: green("✓"), note: yellow("-"), fault: red("✗") }[verdict]} ${text}`);
  if (verdict === "fault") process.exitCode = 1;
}

/** A section whose checks may throw. What they throw is its finding. */
async function section<Found>(
  title: string,
  check: () => Found | Promise<Found>,
): Promise<Found | null> {
  stdout.line(stdout.style.bold(title));
  try {
    return await check();
  } catch (error) {
    report("fault", explain(error));
    return null;
  }
}

async function doctor(flags: DoctorFlags): Promise<void> {
  const data = runnerData(flags.data);
  stdout.line(`Longline ${VERSION} on Node ${process.versions.node}`);
  const descriptor = await section("Server", checkServer);
  const reported = descriptor?.runners.some(({ online }) => online) ? descriptor : null;
  await section(reported ? "Harnesses" : "Harnesses, as this shell would find them", () =>
    checkHarnesses(reported, { ...flags, data }),
  );
  await section("This machine", () => checkMachine(data));
}

async function checkServer(): Promise<Descriptor> {
  const client = connect();
  const descriptor = await client.describe();
  report(
    "ok",
    `${client.url} answers and accepts the token (version ${oneLine(descriptor.version)}).`,
  );
  if (!descriptor.sessions_enabled)
    report("fault", oneLine(descriptor.sessions_disabled_reason ?? ""));
  for (const { name, online, roots } of descriptor.runners) {
    if (online)
      report("ok", `The runner ${oneLine(name)} is online, in ${roots.map(shortPath).join(", ")}.`);
    else report("note", `The runner ${oneLine(name)} is offline. Start \`longline runner\` on it.`);
  }
  if (!descriptor.runners.some(({ online }) => online)) {
    report("fault", "No runner is online. Start `longline runner` where your code is.");
  }
  return descriptor;
}

/** A runner's own report is the truth, since its PATH may not be this shell's. */
function checkHarnesses(
  descriptor: Descriptor | null,
  flags: DoctorFlags & { data: string },
): void {
  const local = describeMachine(flags).harnesses.report();
  const file = configFile(flags.config);
  if (file) report("ok", `The config ${shortPath(file)} is valid.`);
  for (const { name, launch, install_hint } of descriptor?.harnesses ?? local) {
    const traits = traitsOf(name);
    const how = launch.startsWith("npx ") ? "downloaded at first use" : launch;
    const login = traits.login && `To log in, ${loginAdvice(traits)}.`;
    const facts = [`${how}.`, login, traits.note].filter(Boolean).join(" ");
    report(install_hint ? "note" : "ok", oneLine(`${name}: ${install_hint ?? facts}`));
  }
  for (const { name, accounts } of descriptor ? [] : local) {
    for (const account of accounts.filter(({ missing }) => missing.length > 0)) {
      report(
        "note",
        `${name}, account ${account.name}: set ${account.missing.join(", ")} for the runner.`,
      );
    }
  }
}

function checkMachine(data: string): void {
  const paths = runnerPaths(data);
  if (existsSync(data)) accessSync(data, constants.W_OK);
  report("ok", `Data is kept in ${shortPath(data)}`);
  report("ok", `Keeper logs, one a session, are in ${shortPath(paths.logs)}`);
  if (existsSync(serverLog(data)))
    report("ok", `The server's log is ${shortPath(serverLog(data))}`);
  const agents = liveAgents(paths.epochs);
  for (const agent of agents)
    report("ok", `${agent.idle ? "Idle" : "Working"}: ${describeAgent(agent)}`);
  const undelivered = EpochDir.all(paths.epochs).length - agents.length;
  if (undelivered > 0) {
    report(
      "note",
      `Stopped agents whose last output is not yet delivered: ${undelivered}. A connected runner delivers it.`,
    );
  }
}
