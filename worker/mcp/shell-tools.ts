import { z } from "zod";
import type { Method } from "../../shared/api/index.ts";
import { LonglineError } from "../../shared/errors.ts";
import { MAX_AGENT_WAIT_SECONDS } from "../../shared/limits.ts";
import {
  ExecutionId,
  Interrupt,
  ReadCommand,
  RunCommand,
  ShellInput,
  TerminalSize,
} from "../../shared/schema/shell.ts";
import { readCall, runCall } from "./shell-calls.ts";
import type { Tool, ToolScope } from "./tools.ts";

interface ShellTool<Input> {
  name: string;
  /** What the person is asked to allow. */
  title: string;
  description: string;
  input: z.ZodType<Input>;
  call(input: Input): { method: Method; input: Record<string, unknown> };
  /** What the agent is told, if the machine's answer is empty. */
  done?(input: Input): object;
}

/** Whatever the agent itself asks or does not ask, each call waits for the session's own permission. */
function tool<Input extends object>({
  name,
  title,
  call,
  done,
  ...rest
}: ShellTool<Input>): Tool<Input> {
  async function run(scope: ToolScope, input: Input): Promise<object> {
    const { session, operator, secret } = scope;
    const { session_id, harness, account } = await session.summary();
    const texts = Object.values(input).filter((value) => typeof value === "string");
    if (texts.some((text) => text.includes(secret))) {
      throw new LonglineError(
        "InvalidRequest",
        "Nothing was done: that holds this session's token.",
      );
    }
    await operator.forwarder.call(
      { of: "open_session", id: session_id },
      { method: "shell_admit_agent", input: { harness, account, texts } },
    );
    const kind = "command" in input ? "execute" : "other";
    const shown = { call_id: crypto.randomUUID(), name: title, kind, input };
    const answer = await session.callShell(shown, call(input));
    return done?.(input) ?? (answer as object);
  }
  return { ...rest, name: `assistant_shell_${name}`, readOnly: false, run };
}

const nothing = z.object({});
const ofExecution = z.object({ execution_id: ExecutionId });
const wait = {
  wait_for_seconds: z
    .number()
    .min(0)
    .max(MAX_AGENT_WAIT_SECONDS)
    .optional()
    .describe("How long to wait for the command to complete."),
};

/** Offered where the machine's `experimental.agent_shell` is on. */
export const SHELL_TOOLS: readonly Tool[] = [
  tool({
    name: "attach",
    title: "Open the session's shell",
    description:
      "Opens the shell that you share with the person, if need be, and says where it is and " +
      "whether a command is running. It never disturbs one. A null status means unknown, not idle.",
    input: nothing,
    call: () => ({ method: "shell_attach", input: {} }),
  }),
  tool({
    name: "run",
    title: "Run in the session's shell",
    description:
      "Runs a command in the shell that you share with the person, who can watch it. The shell " +
      "keeps its directory and variables. One foreground command runs at a time; background ones " +
      "run beside it. If the status is `running`, follow it with assistant_shell_output.",
    input: RunCommand.extend(wait),
    call: (command) => runCall(command, command.execution_id ?? crypto.randomUUID()),
  }),
  tool({
    name: "output",
    title: "Read a command's output",
    description:
      "A command's status and output. Pass its last `next_cursor` to get only what is new.",
    input: ofExecution.extend({ ...ReadCommand.shape, ...wait }),
    call: (query) => readCall(query, query.execution_id),
  }),
  tool({
    name: "input",
    title: "Type in the session's shell",
    description: "Types in the shell's terminal, as to a command that asks. Enter is \\r.",
    input: ShellInput,
    call: (input) => ({ method: "shell_input", input }),
    done: () => ({ typed: true }),
  }),
  tool({
    name: "interrupt",
    title: "Interrupt the shell's command",
    description: "Presses Ctrl-C, if the foreground command is still the one of that generation.",
    input: Interrupt,
    call: (input) => ({ method: "shell_interrupt", input }),
  }),
  tool({
    name: "stop",
    title: "Stop a background command",
    description: "Stops a background command and all that it started.",
    input: ofExecution,
    call: (input) => ({ method: "shell_stop", input }),
  }),
  tool({
    name: "resize",
    title: "Resize the terminal",
    description: "Sets the size of the shell's terminal, for the person too.",
    input: TerminalSize,
    call: (input) => ({ method: "shell_resize", input }),
    done: (size) => size,
  }),
  tool({
    name: "reset",
    title: "Reset the session's shell",
    description: "Stops the shell with all its commands, the person's too, and opens a new one.",
    input: nothing,
    call: () => ({ method: "shell_reset", input: {} }),
  }),
];
