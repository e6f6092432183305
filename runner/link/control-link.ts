import { dirname, join } from "node:path";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import {
  LINK_PROTOCOL,
  OperatorFrame,
  QUESTIONS,
  type Question,
  type RunnerFrame,
  type RunnerReport,
} from "../../shared/link/runner-link.ts";
import {
  ReconnectingSocket,
  type Wire,
  type WireEvents,
} from "../../shared/reconnecting-socket.ts";
import type { Handlers } from "../../shared/schema/question.ts";
import { VERSION } from "../../shared/version.ts";
import type { Identity } from "../config/identity.ts";
import type { Machine } from "../config/machine.ts";
import { heartbeatMs } from "../epochs/keeper-spec.ts";
import { Keepers } from "../epochs/keepers.ts";
import { libraryHandlers } from "../library/handlers.ts";
import { mcpHandlers } from "../mcp/handlers.ts";
import { pluginHandlers } from "../plugins/handlers.ts";
import { settingsHandlers } from "../settings/handlers.ts";
import { shellHandlers } from "../shell/handlers.ts";
import { Shells } from "../shell/shells.ts";
import type { Log } from "../system/log-file.ts";
import { openSocket, proxyFor } from "../system/network.ts";
import { checkDocument } from "../workspace/checkers.ts";
import { workspaceHandlers } from "../workspace/handlers.ts";
import { TerminalRelay } from "./terminal-relay.ts";

/** A keeper started by an earlier runner is no child of this one, so its death must be looked for. */
const SWEEP_EVERY_MS = 1000;

export interface ControlLinkOptions {
  name: string;
  machine: Machine;
  identity: Identity;
  keeperScript: string;
  log: Log;
  onConnected(): void;
  onDown(cause: Error | undefined): void;
}

/** A runner's socket to its operator: it reports the machine, takes starts and answers questions. */
export class ControlLink {
  readonly #options: ControlLinkOptions;
  readonly #keepers: Keepers;
  readonly #shells: Shells;
  readonly #terminals: TerminalRelay;
  readonly #stopWatching: () => void;
  readonly #sweeper: NodeJS.Timeout;
  readonly #handlers: Handlers<typeof QUESTIONS>;
  #socket: ReconnectingSocket;
  #heartbeatMs = 0;
  #reported = "";
  /** The id of the last connection that opened. */
  #connection: string | null = null;
  /** Whether the server has had its chance to say that this runner is a copy, whose keepers are another's. */
  #maySweep = false;

  constructor(options: ControlLinkOptions) {
    const { machine, identity } = options;
    this.#options = options;
    this.#keepers = new Keepers({ ...options, send: (frame) => this.#send(frame) });
    const hostScript = join(dirname(options.keeperScript), "shell-host.js");
    this.#shells = new Shells({ machine, runnerId: identity.id, hostScript });
    this.#terminals = new TerminalRelay(machine, this.#shells, (terminal, frame) =>
      this.#send({ type: "terminal", terminal, frame }),
    );
    this.#handlers = {
      report: () => this.#report(),
      workdir: ({ path }) => ({ path: machine.roots.resolve(path) }),
      browse: ({ path }) => machine.roots.browse(path),
      check_document: (input) =>
        checkDocument(machine.config, { ...input, workdir: machine.roots.resolve(input.workdir) }),
      ...shellHandlers(machine, this.#shells),
      ...workspaceHandlers(machine),
      ...mcpHandlers(machine),
      ...pluginHandlers(machine),
      ...settingsHandlers(machine),
      ...libraryHandlers(machine),
    };
    this.#socket = this.#dial();
    this.#stopWatching = machine.onChange(() => this.#followSettings());
    this.#sweeper = setInterval(() => this.#maySweep && this.#keepers.sweep(), SWEEP_EVERY_MS);
  }

  stop(): void {
    clearInterval(this.#sweeper);
    this.#socket.stop();
    this.#keepers.stop();
    this.#terminals.closeAll();
    this.#stopWatching();
  }

  /** A keeper learns from its own session that the machine is revoked. A shell has no link. */
  stopShells(): Promise<void> {
    return this.#shells.stopAll();
  }

  #dial(): ReconnectingSocket {
    const { machine, log, onDown } = this.#options;
    this.#heartbeatMs = heartbeatMs(machine.config);
    return new ReconnectingSocket({
      dial: (events) => this.#connect(events),
      heartbeatMs: this.#heartbeatMs,
      onOpen: () => this.#hello(this.#report()),
      onFrame: (frame) => {
        this.#receive(frame).catch((error) => log("frame_failed", { reason: messageOf(error) }));
      },
      onDown: (cause) => {
        this.#terminals.closeAll();
        this.#maySweep = true;
        onDown(cause);
      },
    });
  }

  #connect(events: WireEvents): Wire {
    const { server, token } = this.#options.identity;
    const connection = crypto.randomUUID();
    const query = new URLSearchParams({ protocol: String(LINK_PROTOCOL), connection });
    if (this.#connection) query.set("replaces", this.#connection);
    return openSocket(`${server.url}/assistant/link/runner?${query}`, token, proxyFor(server), {
      ...events,
      open: () => {
        this.#connection = connection;
        events.open();
      },
    });
  }

  #hello(report: RunnerReport): void {
    this.#reported = JSON.stringify(report);
    const holding = this.#shells.holding();
    this.#send({ type: "hello", report, heartbeat_ms: this.#heartbeatMs, holding });
  }

  #followSettings(): void {
    const report = this.#report();
    if (heartbeatMs(this.#options.machine.config) !== this.#heartbeatMs) {
      this.#socket.stop();
      this.#terminals.closeAll();
      this.#socket = this.#dial();
    } else if (JSON.stringify(report) !== this.#reported) this.#hello(report);
    if (!report.allow.includes("shell")) this.#terminals.reopenAll();
  }

  #report(): RunnerReport {
    const { name, machine } = this.#options;
    const { roots, config, harnesses } = machine;
    return {
      name,
      version: VERSION,
      roots: roots.paths,
      allow: config.allow,
      agent_shell: config.allow.includes("shell") && config.experimental.agent_shell,
      harnesses: harnesses.report(),
    };
  }

  #send(frame: RunnerFrame): void {
    this.#socket.send(JSON.stringify(frame));
  }

  async #receive(raw: unknown): Promise<void> {
    const frame = OperatorFrame.parse(raw);
    switch (frame.type) {
      case "welcome":
        this.#options.onConnected();
        this.#maySweep = true;
        this.#keepers.sweep();
        return this.#keepers.reclaim();
      case "start":
        return this.#keepers.start(frame.order);
      case "claimed":
        return this.#keepers.claimed(frame, frame.granted);
      case "release":
        return this.#shells.release(frame.session_id, frame.because);
      case "terminal":
        return this.#terminals.receive(frame);
      case "ask":
        return this.#send(await this.#reply(frame));
    }
  }

  async #reply({ id, question, input }: OperatorFrame & { type: "ask" }): Promise<RunnerFrame> {
    try {
      if (!Object.hasOwn(QUESTIONS, question)) {
        throw new LonglineError("ProtocolMismatch", "Upgrade Longline on this machine to do that.");
      }
      return { type: "answer", id, value: await this.#answer(question as Question, input) };
    } catch (error) {
      const known = error instanceof LonglineError;
      const refusal = known ? error : new LonglineError("HarnessFailed", messageOf(error));
      return { type: "refusal", id, error: refusal.body };
    }
  }

  #answer(question: Question, input: unknown): unknown {
    const answerer = this.#handlers[question] as (input: unknown) => unknown;
    return answerer(QUESTIONS[question].input.parse(input));
  }
}
