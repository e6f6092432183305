import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import spawn from "cross-spawn";
import { serviceEnvironment } from "../../runner/config/environment.ts";
import { EXPERIMENTAL_VARIABLE } from "../../runner/config/experimental.ts";
import type { Machine } from "../../runner/config/machine.ts";
import type { Runner } from "../../runner/runner.ts";
import { PRIVATE_FILE, SetupError, writeWhole } from "../../runner/system/files.ts";
import {
  configFile,
  describeMachine,
  type RemoteFlags,
  startRunner,
  type Target,
  targetOf,
} from "../hosting/local-runner.ts";
import { serviceSystem } from "../hosting/service-systems.ts";
import { withDataFlag, withRunnerFlags, withServerAddressFlags } from "../options/flags.ts";
import { built } from "../options/places.ts";
import { shortPath } from "../output/listing.ts";
import { invocation, oneLine, stdout } from "../output/terminal.ts";

export function addService(program: Command): void {
  const service = program
    .command("service")
    .description("keep a runner up, as a systemd user unit or a launchd agent");
  const install = service
    .command("install")
    .description("install and start it, with a runner's flags and this shell's PATH");
  withDataFlag(withRunnerFlags(withServerAddressFlags(install))).action(installService);
  service
    .command("status")
    .description("say whether it is installed and running")
    .action(showStatus);
  service
    .command("uninstall")
    .description("stop and remove it; agents that are running go on")
    .action(uninstall);
}

function attempt([program = "", ...args]: string[]): { failure: string | null; output: string } {
  const { status, stdout: output, stderr, error } = spawn.sync(program, args, { encoding: "utf8" });
  const failure =
    status === 0
      ? null
      : `\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? oneLine(stderr)}`;
  return { failure, output: output ?? "" };
}

function mustRun(commands: string[][]): void {
  for (const command of commands) {
    const { failure } = attempt(command);
    if (failure) throw new SetupError(failure);
  }
}

async function installService(flags: RemoteFlags): Promise<void> {
  const system = serviceSystem();
  const machine = describeMachine(flags);
  const target = targetOf(flags, machine);
  const replacing = existsSync(system.file);
  if (replacing) system.stop.forEach(attempt);
  try {
    await connectOnce(flags, machine, target);
  } catch (error) {
    if (replacing) system.start.forEach(attempt);
    throw error;
  }
  const config = configFile(flags.config);
  const command = [
    ...[
      process.execPath,
      built("cli.js"),
      "runner",
      "--service",
      "--server",
      target.server.url,
      "--data",
      flags.data,
    ],
    ...machine.roots.paths.flatMap((root) => ["--root", root]),
    ...(config ? ["--config", config] : []),
    ...(flags.name ? ["--name", flags.name] : []),
    ...(flags.allow ? ["--allow", flags.allow.join(",")] : []),
    ...(flags.allowHttp ? ["--allow-http"] : []),
  ];
  const features = process.env[EXPERIMENTAL_VARIABLE];
  const env = {
    ...serviceEnvironment(process.env, machine.config),
    ...(features && { [EXPERIMENTAL_VARIABLE]: features }),
  };
  mkdirSync(dirname(system.file), { recursive: true });
  // It may hold an agent's API key.
  writeWhole(
    system.file,
    system.render({ command, env, log: join(machine.paths.root, "service.log") }),
    PRIVATE_FILE,
  );
  mustRun(system.start);
  stdout.line(`Installed ${shortPath(system.file)} and started it.`);
  stdout.line(`It keeps these variables as they are now: ${Object.keys(env).sort().join(", ")}.`);
  stdout.line(stdout.style.dim(system.advice));
}

/** A service has nobody to show a code or a failure to, so the runner is tried here first. */
async function connectOnce(flags: RemoteFlags, machine: Machine, target: Target): Promise<void> {
  let runner: Runner | undefined;
  try {
    await new Promise((resolve, reject) => {
      runner = startRunner(flags, machine, target, (trouble) =>
        trouble ? reject(new SetupError(trouble)) : resolve(null),
      );
      runner.refused.catch(reject);
    });
  } finally {
    runner?.stop();
  }
}

function showStatus(): void {
  const { file, probe, advice } = serviceSystem();
  const running = existsSync(file) && probe.running.test(attempt(probe.command).output);
  if (!existsSync(file))
    stdout.line(`Not installed. Install it with \`${invocation()} service install\`.`);
  else
    stdout.line(
      `Installed as ${shortPath(file)}, and ${running ? "running" : "not running"}.\n${advice}`,
    );
  process.exitCode = running ? 0 : 1;
}

function uninstall(): void {
  const { file, stop, afterRemoval } = serviceSystem();
  if (!existsSync(file)) {
    stdout.line("It was not installed.");
    return;
  }
  for (const { failure } of stop.map(attempt)) if (failure) stdout.line(failure);
  rmSync(file);
  mustRun(afterRemoval);
  stdout.line(`Removed. Agents that are running go on; \`${invocation()} stop\` stops them.`);
}
