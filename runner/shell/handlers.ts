import { setTimeout as delay } from "node:timers/promises";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import type { Handlers } from "../../shared/schema/question.ts";
import {
  type Execution,
  SHELL_QUESTIONS,
  type ShellRequest,
  type ShellStatus,
  type ShellTarget,
} from "../../shared/schema/shell.ts";
import { Masker } from "../acp/masker.ts";
import { requireAllowed } from "../config/allowance.ts";
import { harnessEnvironment } from "../config/environment.ts";
import type { Machine } from "../config/machine.ts";
import { pageOf, requireSame } from "./command-log.ts";
import { callHost } from "./host-link.ts";
import type { HostCalls } from "./host-protocol.ts";
import type { Shells } from "./shells.ts";

/** Attaching answers within two seconds. This leaves the network its share. */
const PROBE_DEADLINE_MS = 1200;

type Answer<Method extends keyof HostCalls> = Awaited<ReturnType<HostCalls[Method]>>;

export function shellHandlers(machine: Machine, shells: Shells): Handlers<typeof SHELL_QUESTIONS> {
  /** Null if the session has no shell, or has lost it since. */
  async function call<Method extends keyof HostCalls>(
    method: Method,
    request: ShellTarget & Parameters<HostCalls[Method]>[0],
    deadlineMs: number = SHELL_QUESTIONS.shell_run.deadlineMs,
  ): Promise<Answer<Method> | null> {
    const dir = await shells.whenReady(request.session_id);
    if (!dir.open) return null;
    try {
      return (await callHost(dir, { method, request }, deadlineMs)) as Answer<Method>;
    } catch (error) {
      if (error instanceof LonglineError) throw error;
      if (!dir.open) return null;
      const message = `The shell cannot be reached (${messageOf(error)}). Try again, or reset it.`;
      throw new LonglineError("HarnessFailed", message);
    }
  }

  /** Null if the host fails or hangs. Only a shell that could not start is an error. */
  function probe(target: ShellTarget): Promise<ShellStatus | null> {
    const asked = shells
      .whenReady(target.session_id)
      .then(() => call("status", target, PROBE_DEADLINE_MS).catch(() => null));
    return Promise.race([asked, delay(PROBE_DEADLINE_MS, null, { ref: false })]);
  }

  /** A command outlives its shell, on disk. */
  async function kept(
    { session_id, execution_id }: ShellTarget & { execution_id: string },
    cursor: number | null = null,
  ): Promise<Execution> {
    return pageOf((await shells.whenReady(session_id)).commands.require(execution_id), cursor);
  }

  async function run(request: ShellTarget & ShellRequest<"shell_run">): Promise<Execution> {
    const dir = await shells.whenReady(request.session_id);
    const earlier = dir.commands.find(request.execution_id);
    // A retry must not bring back a shell that has been closed since.
    if (earlier) requireSame(earlier, request);
    else await shells.ensure(request);
    const answer = await call("run", request);
    if (answer) return answer;
    if (dir.commands.find(request.execution_id)) return kept(request);
    const message = "The shell exited before it took the command. Check its startup files.";
    throw new LonglineError("HarnessFailed", message, { command_started: false });
  }

  const handlers: Handlers<typeof SHELL_QUESTIONS> = {
    shell_attach: async (target) => ({
      transition: await shells.ensure(target),
      status: await probe(target),
    }),
    shell_state: async (target) => {
      const status = await probe(target);
      return { open: (await shells.whenReady(target.session_id)).open, status };
    },
    shell_reset: async (target) => {
      await shells.reset(target);
      return { transition: "created", status: await probe(target) };
    },
    shell_close: ({ session_id }) => shells.stop(session_id).then(() => ({})),
    shell_run: run,
    shell_read: async (request) => (await call("read", request)) ?? kept(request, request.cursor),
    shell_stop: async (request) => (await call("stop", request)) ?? kept(request),
    shell_input: async (request) => (await call("input", request)) ?? noShell(),
    shell_resize: async (request) => (await call("resize", request)) ?? noShell(),
    shell_interrupt: async (request) =>
      (await call("interrupt", request)) ?? { interrupted: false },
    shell_admit_agent: (request) => admitAgent(machine, request),
  };
  return ifAllowed(machine, handlers);
}

function ifAllowed<Table extends Record<string, (input: never) => unknown>>(
  machine: Machine,
  handlers: Table,
): Table {
  const guarded = Object.entries(handlers).map(([question, answer]) => [
    question,
    (input: never) => {
      requireAllowed(machine, "shell");
      return answer(input);
    },
  ]);
  return Object.fromEntries(guarded);
}

function noShell(): never {
  throw new LonglineError("Conflict", "This session has no shell open. Attach to it first.");
}

/** A request for permission reaches the transcript without passing the keeper, which masks the rest. */
function admitAgent(
  { config }: Machine,
  { harness, account, texts }: ShellRequest<"shell_admit_agent">,
): object {
  if (!config.experimental.agent_shell) {
    const message = "This machine does not let agents use the shell (experimental.agent_shell).";
    throw new LonglineError("Forbidden", message);
  }
  const { secrets } = harnessEnvironment(process.env, config, harness, account);
  const masker = new Masker(secrets);
  if (texts.every((text) => masker.text(text) === text)) return {};
  const message = "Nothing was done: that holds a credential. Refer to its variable instead.";
  throw new LonglineError("InvalidRequest", message);
}
