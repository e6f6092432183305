import { z } from "zod";
import {
  Execution,
  ExecutionId,
  Interrupt,
  Interrupted,
  RunCommand,
  ShellAttachment,
  ShellInput,
  ShellState,
  TerminalSize,
  WaitSeconds,
} from "../../../shared/schema/shell.ts";
import type { Env } from "../../env.ts";
import { operatorOf, operatorStub } from "../../objects.ts";
import type { OperatorTicket } from "../../operator/admission.ts";
import { upgrade } from "../../platform/upgrade.ts";
import { RemoteShell } from "../../remote-shell.ts";
import { type Api, queryInt } from "../api.ts";
import { type Caller, entrantOf } from "../auth.ts";

const SHELL = "/assistant/sessions/{id}/shell";
const access = "shell";
/** As in a body, it may have a fraction. */
const WaitInQuery = z.preprocess((text) => (text === "" ? text : Number(text)), WaitSeconds);

function shellOf(call: { env: Env; caller: Caller; params: { id: string } }): RemoteShell {
  return new RemoteShell(operatorOf(call.env, call.caller.subject), call.params.id);
}

export function addShellRoutes(api: Api): void {
  addLifecycleRoutes(api);
  addCommandRoutes(api);
  addTerminalRoutes(api);
}

function addLifecycleRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: SHELL,
      summary: "Attach to the session's shell, opening it if need be",
      access,
      answer: ShellAttachment,
    },
    (call) => shellOf(call).ask("shell_attach", {}),
  );

  api.route(
    {
      method: "get",
      path: SHELL,
      summary: "Whether the session has a shell, and what it is doing",
      access,
      answer: ShellState,
    },
    (call) => shellOf(call).ask("shell_state", {}),
  );

  api.route(
    {
      method: "post",
      path: `${SHELL}/reset`,
      summary: "Stop the shell and all that it started, and open a new one",
      access,
      answer: ShellAttachment,
    },
    (call) => shellOf(call).ask("shell_reset", {}),
  );

  api.route(
    {
      method: "delete",
      path: SHELL,
      summary: "Stop the shell and all that it started",
      access,
      status: 204,
    },
    async (call) => void (await shellOf(call).ask("shell_close", {})),
  );
}

function addCommandRoutes(api: Api): void {
  const params = { execution_id: ExecutionId };

  api.route(
    {
      method: "post",
      path: `${SHELL}/commands`,
      summary: "Run a command in the shell, or beside it",
      access,
      body: RunCommand,
      answer: Execution,
    },
    (call) => shellOf(call).run(call.body),
  );

  api.route(
    {
      method: "get",
      path: `${SHELL}/commands/{execution_id}`,
      summary: "A command's status and a page of its output",
      access,
      params,
      query: z.object({
        cursor: queryInt(0).optional(),
        wait_for_seconds: WaitInQuery.optional(),
      }),
      answer: Execution,
    },
    (call) => shellOf(call).read(call.params.execution_id, call.query),
  );

  api.route(
    {
      method: "post",
      path: `${SHELL}/commands/{execution_id}/stop`,
      summary: "Stop a background command and all that it started",
      access,
      params,
      answer: Execution,
    },
    (call) => shellOf(call).ask("shell_stop", { execution_id: call.params.execution_id }),
  );

  api.route(
    {
      method: "post",
      path: `${SHELL}/interrupt`,
      summary: "Press Ctrl-C, if the foreground command is still that generation",
      access,
      body: Interrupt,
      answer: Interrupted,
    },
    (call) => shellOf(call).ask("shell_interrupt", call.body),
  );
}

function addTerminalRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: `${SHELL}/input`,
      summary: "Type in the shell's terminal",
      access,
      body: ShellInput,
      status: 204,
    },
    async (call) => void (await shellOf(call).ask("shell_input", call.body)),
  );

  api.route(
    {
      method: "post",
      path: `${SHELL}/resize`,
      summary: "Set the size of the shell's terminal",
      access,
      body: TerminalSize,
      status: 204,
    },
    async (call) => void (await shellOf(call).ask("shell_resize", call.body)),
  );

  api.route(
    {
      method: "get",
      path: `${SHELL}/terminal`,
      summary: "A WebSocket: the shell's screen and output one way, keys the other",
      access,
      status: 101,
    },
    ({ request, env, caller, params }) =>
      upgrade<OperatorTicket>(request, operatorStub(env, caller.subject), {
        role: "terminal",
        session_id: params.id,
        ...entrantOf(caller),
      }),
  );
}
