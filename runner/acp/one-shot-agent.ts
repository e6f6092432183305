import { join } from "node:path";
import {
  type AgentCapabilities,
  type ClientContext,
  client,
  RequestError,
} from "@agentclientprotocol/sdk";
import { type HarnessTraits, type OtherCommand, traitsOf } from "../../shared/catalogue.ts";
import { LonglineError } from "../../shared/errors.ts";
import { MAX_ONE_SHOT_AGENTS } from "../../shared/limits.ts";
import { findDownload, programIn } from "../config/download.ts";
import { harnessEnvironment, type Variables } from "../config/environment.ts";
import type { Machine } from "../config/machine.ts";
import type { RunResult } from "../system/child-process.ts";
import { ChildRecord } from "../system/child-records.ts";
import { within } from "../system/deadline.ts";
import { openLog } from "../system/log-file.ts";
import { Slots } from "../system/slots.ts";
import { acpStream } from "./acp-stream.ts";
import { failureOf, tooSlow } from "./agent-errors.ts";
import { AgentProcess } from "./agent-process.ts";
import { initialize } from "./initialize.ts";
import { withKeyLogin } from "./key-login.ts";
import { launchVariables, runOtherCommand } from "./launch-variables.ts";
import { Masker } from "./masker.ts";

export interface OneShotAgentOptions {
  harness: string;
  account: string | null;
  /** Not checked against the roots here. */
  cwd: string;
  /** Covers the wait for a free slot, the agent's start and the work. */
  deadlineMs: number;
  /** Gets each notification as the agent sent it, from the start, with secrets masked. */
  onNotification?(method: string, params: unknown): void;
}

export interface OneShotAgent {
  agent: ClientContext;
  capabilities: AgentCapabilities;
  traits: HarnessTraits;
  env: Variables;
  /** For whatever of the agent's answers leaves the machine. */
  masker: Masker;
  /** Wraps a request that needs a login, for agents that must be told to use their key. */
  loggedIn<Value>(request: () => Promise<Value>): Promise<Value>;
  /** Runs the agent's program beside it, with other arguments. What it prints is not masked. */
  runOther(command: OtherCommand): Promise<RunResult | null>;
}

const slots = new Slots(MAX_ONE_SHOT_AGENTS);

/**
 * Starts an agent outside any session, has it do `work`, and stops it with all that it started.
 * It is refused whatever it asks for. A failure is a `LonglineError`, with no secret in it.
 */
export async function withOneShotAgent<Value>(
  machine: Machine,
  options: OneShotAgentOptions,
  work: (agent: OneShotAgent) => Promise<Value>,
): Promise<Value> {
  const oneShot = new OneShotRun(machine, options);
  const endsAt = Date.now() + options.deadlineMs;
  const release = await slots.take(options.deadlineMs);
  if (!release) {
    const message = `This machine is busy with ${MAX_ONE_SHOT_AGENTS} other agents' answers. Try again.`;
    throw new LonglineError("RateLimited", message);
  }
  try {
    const seconds = Math.max(0.1, Math.round((endsAt - Date.now()) / 100) / 10);
    return await within(seconds * 1000, oneShot.run(work), tooSlow("answer", seconds * 1000));
  } catch (error) {
    throw oneShot.explain(error);
  } finally {
    await oneShot.stop().finally(release);
  }
}

/** The program that a session of this harness would run. It is never downloaded from here. */
function locate(
  { harnesses, paths }: Machine,
  harness: string,
  env: Variables,
): { program: string; args: string[]; env: Variables } {
  const launch = harnesses.launchFor(harness);
  const { title } = traitsOf(harness);
  if (launch.kind === "installed") return { program: launch.program, args: launch.args, env };
  if (launch.kind === "unavailable") {
    throw new LonglineError("HarnessUnavailable", `${title} cannot run here. ${launch.hint}`);
  }
  const bin = findDownload(launch, paths.adapters);
  if (bin) return { ...programIn(bin, launch, env), args: launch.args };
  throw new LonglineError(
    "HarnessUnavailable",
    `${title} is not installed on this machine. Install it with \`longline agents install ${harness}\`.`,
  );
}

class OneShotRun {
  readonly #machine: Machine;
  readonly #options: OneShotAgentOptions;
  readonly #traits: HarnessTraits;
  readonly #masker: Masker;
  readonly #launch: ReturnType<typeof locate>;
  #record: ChildRecord | null = null;
  #process: AgentProcess | null = null;
  #stopped = false;

  constructor(machine: Machine, options: OneShotAgentOptions) {
    const { harness, account } = options;
    if (account !== null) machine.harnesses.requireAccount(harness, account);
    const { env, secrets } = harnessEnvironment(process.env, machine.config, harness, account);
    this.#machine = machine;
    this.#options = options;
    this.#traits = traitsOf(harness);
    this.#masker = new Masker(secrets);
    this.#launch = locate(machine, harness, { ...env, ...this.#traits.signsInUnasked?.env });
  }

  async run<Value>(work: (agent: OneShotAgent) => Promise<Value>): Promise<Value> {
    const { harness, cwd, deadlineMs, onNotification } = this.#options;
    const [traits, masker] = [this.#traits, this.#masker];
    const record = new ChildRecord();
    this.#record = record;
    const launch = { ...this.#launch, cwd, mark: record.mark, masker, traits, deadlineMs };
    const env = await launchVariables(launch);
    if (this.#stopped) throw new Error("The agent was stopped before it started.");
    const log = openLog(join(this.#machine.paths.logs, "one-shot-agents.log"), { harness });
    return new Promise((resolve, reject) => {
      const onNoise = (text: string): void => {
        if (traits.signsInUnasked?.prints.test(text)) reject(RequestError.authRequired());
      };
      const started = new AgentProcess({ ...launch, env, log, onNoise, hasRoom: () => true });
      this.#process = started;
      record.add(started.id);
      const stream = acpStream(
        started,
        { receive: (method, params) => onNotification?.(method, masker.value(params)) },
        { notice: (_level, code, message) => log(code, { message }) },
        reject,
      );
      const { agent } = client({ name: "longline" })
        .onRequest("session/request_permission", () => ({ outcome: { outcome: "cancelled" } }))
        .connect(stream);
      const loggedIn: OneShotAgent["loggedIn"] = (request) =>
        withKeyLogin({ agent, traits, env }, request);
      const runOther: OneShotAgent["runOther"] = (command) =>
        runOtherCommand(launch, command, "answer");
      const given = { agent, traits, env, masker, loggedIn, runOther };
      initialize(agent)
        .then((capabilities) => work({ ...given, capabilities }))
        .then(resolve, reject);
      // An agent may exit right after answering, so its remaining output is read first.
      void started.ended.then(async (how) => {
        await started.drained();
        reject(new Error(`The agent ${how}.`));
      });
    });
  }

  explain(error: unknown): LonglineError {
    if (error instanceof LonglineError) {
      return LonglineError.from(this.#masker.value(error.body));
    }
    const { code, message } = failureOf(error, this.#traits);
    return code === "auth_required"
      ? new LonglineError("AuthRequired", this.#masker.text(message))
      : new LonglineError(
          "HarnessFailed",
          this.#masker.text(message) + (this.#process?.stderrTail ?? ""),
        );
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#process?.stop();
    await this.#record?.stop();
  }
}
