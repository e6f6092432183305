import type {
  Execution,
  Interrupted,
  ReadCommand,
  RunCommand,
  ShellAttachment,
  ShellState,
  TerminalSize,
} from "../schema/shell.ts";
import { TerminalConnection, type TerminalOptions } from "./terminal-connection.ts";
import { sessionRoute, type Transport } from "./transport.ts";

export type { TerminalConnection, TerminalOptions };

function shell(id: string, ...rest: string[]): string {
  return sessionRoute(id, "shell", ...rest);
}

/** Each session's shell. Every call takes the session's id first. */
export class ShellClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Opens the shell if there is none. It never waits for, interrupts or resets a command. */
  async attach(id: string): Promise<ShellAttachment> {
    return this.#transport.json("POST", shell(id), { repeatable: true });
  }

  /** Like `attach`, but it opens nothing. */
  async state(id: string): Promise<ShellState> {
    return this.#transport.json("GET", shell(id));
  }

  /** Stops the shell and all that it started, and opens a new one. */
  async reset(id: string): Promise<ShellAttachment> {
    return this.#transport.json("POST", shell(id, "reset"));
  }

  /** Stops the shell and all that it started. */
  async close(id: string): Promise<void> {
    await this.#transport.text("DELETE", shell(id));
  }

  /** It is sent again if the answer is lost, and runs once. */
  async run(id: string, command: RunCommand): Promise<Execution> {
    const body = { ...command, execution_id: command.execution_id ?? crypto.randomUUID() };
    const call = { body, repeatable: true, slow: true };
    return this.#transport.json("POST", shell(id, "commands"), call);
  }

  async read(id: string, executionId: string, options: ReadCommand = {}): Promise<Execution> {
    const query = {
      cursor: options.cursor ?? undefined,
      wait_for_seconds: options.wait_for_seconds ?? undefined,
    };
    const call = { query, repeatable: true, slow: true };
    return this.#transport.json("GET", shell(id, "commands", executionId), call);
  }

  /** Stops a background command. */
  async stop(id: string, executionId: string): Promise<Execution> {
    const path = shell(id, "commands", executionId, "stop");
    return this.#transport.json("POST", path, { repeatable: true });
  }

  /** Presses Ctrl-C, unless that command is over. */
  async interrupt(id: string, generation: number): Promise<Interrupted> {
    const body = { command_generation: generation };
    return this.#transport.json("POST", shell(id, "interrupt"), { body });
  }

  /** Types in the terminal. Enter is `\r`. */
  async input(id: string, data: string): Promise<void> {
    await this.#transport.text("POST", shell(id, "input"), { body: { data } });
  }

  async resize(id: string, size: TerminalSize): Promise<void> {
    await this.#transport.text("POST", shell(id, "resize"), { body: size, repeatable: true });
  }

  /** A live terminal on a shell that has been attached to. */
  terminal(id: string, options: TerminalOptions): TerminalConnection {
    return new TerminalConnection(this.#transport, shell(id), options);
  }
}
