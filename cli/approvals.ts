import type { Client, EventOf, PermissionOption, SessionEvent } from "../runner/node-client.ts";
import { LonglineError } from "../shared/errors.ts";
import type { Printer } from "./printer.ts";
import { type Output, oneLine, spelledOut } from "./terminal.ts";
import { requestLines } from "./tool-text.ts";

type Asked = EventOf<"permission_asked">;

/** Puts a session's permission requests to the person, one at a time, and sends their answers. */
export class Approvals {
  readonly #client: Client;
  readonly #sessionId: string;
  readonly #printer: Printer;
  readonly #output: Output;
  #pending: Asked[] = [];
  #shown: Asked | null = null;

  constructor(client: Client, sessionId: string, printer: Printer, output: Output) {
    this.#client = client;
    this.#sessionId = sessionId;
    this.#printer = printer;
    this.#output = output;
  }

  /** Whether a question is on the screen. */
  get asking(): boolean {
    return this.#shown !== null;
  }

  note(event: SessionEvent): void {
    if (event.type === "permission_asked") this.#pending.push(event);
    if (event.type === "permission_decided") this.#forget(event.permission_id);
  }

  /** Shows the next request, whole, unless one is showing. Returns whether it did. */
  async showNext(): Promise<boolean> {
    const [next] = this.#pending;
    if (!next || this.#shown) return false;
    const { tool_call, options } = await this.#client.whole(this.#sessionId, next);
    const { style } = this.#output;
    const lines = [
      style.yellow(
        style.bold(`? ${spelledOut(tool_call.name ?? "The agent asks for permission")}`),
      ),
      ...requestLines(tool_call, spelledOut, style).map((line) => `    ${line}`),
      ...options.map(({ name }, at) => `  ${style.bold(String(at + 1))}) ${oneLine(name)}`),
    ];
    for (const line of lines) this.#printer.say(line);
    this.#shown = next;
    this.remind();
    return true;
  }

  remind(): void {
    this.#output.write("Answer with a number, y or n: ");
  }

  /** Takes a line as the answer to the question showing. False if it is not one. */
  async answer(line: string): Promise<boolean> {
    const asked = this.#shown;
    const option = asked && optionMeant(line, asked.options);
    if (!asked || !option) return false;
    try {
      await this.#client.answer(this.#sessionId, asked.permission_id, option.option_id);
    } catch (error) {
      if (!(error instanceof LonglineError && error.type === "AlreadyDecided")) throw error;
      this.#printer.say(oneLine(error.message));
    }
    this.#forget(asked.permission_id);
    return true;
  }

  #forget(permissionId: string): void {
    this.#pending = this.#pending.filter((asked) => asked.permission_id !== permissionId);
    if (this.#shown?.permission_id === permissionId) this.#shown = null;
  }
}

/** `y` never means always. */
function optionMeant(line: string, options: PermissionOption[]): PermissionOption | undefined {
  const word = line.trim().toLowerCase();
  if (/^\d+$/.test(word)) return options[Number(word) - 1];
  if (/^y(es)?$/.test(word)) return options.find(({ kind }) => kind === "allow_once");
  return /^no?$/.test(word) ? options.find(({ kind }) => kind === "reject_once") : undefined;
}
