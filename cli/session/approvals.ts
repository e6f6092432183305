import type { Client, EventOf, PermissionOption, SessionEvent } from "../../runner/node-client.ts";
import { LonglineError } from "../../shared/errors.ts";
import { READING_MS, wholeRequest } from "../../shared/presentation/approval.ts";
import { applyEvent, EMPTY_CONVERSATION } from "../../shared/session/conversation.ts";
import { ItemList, toolKey } from "../../shared/session/item-list.ts";
import { escapeControls, type Output, oneLine } from "../output/terminal.ts";
import type { Printer } from "./printer.ts";
import { requestLines } from "./tool-text.ts";

type PermissionRequest = EventOf<"permission_asked">;

/** Puts a session's permission requests to the person, one at a time, and sends their answers. */
export class Approvals {
  readonly #client: Client;
  readonly #sessionId: string;
  readonly #printer: Printer;
  readonly #output: Output;
  #pending: PermissionRequest[] = [];
  /** The tool calls of the open turn, which may say more than their requests do. */
  readonly #calls = { ...EMPTY_CONVERSATION, items: new ItemList() };
  #shown: PermissionRequest | null = null;
  #shownAt = 0;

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

  /** The question that a line typed at this moment can be an answer to. */
  get beingRead(): string | null {
    return Date.now() - this.#shownAt < READING_MS ? null : (this.#shown?.permission_id ?? null);
  }

  note(event: SessionEvent): void {
    if (event.type === "turn_dispatched") this.#calls.items = new ItemList();
    if (event.type === "tool_call") applyEvent(this.#calls, event);
    if (event.type === "permission_asked") this.#pending.push(event);
    if (event.type === "permission_decided") this.#forget(event.permission_id);
  }

  /** Shows the next request, whole, unless one is showing. */
  async showNext(): Promise<void> {
    const [next] = this.#pending;
    if (!next || this.#shown) return;
    const call = this.#calls.items.get(toolKey(next.turn_id, next.tool_call.call_id))?.call;
    const tool_call = await wholeRequest(this.#client, this.#sessionId, next, call);
    const { style } = this.#output;
    const [title, ...rest] = escapeControls(
      tool_call.name ?? "The agent asks for permission",
    ).split("\n");
    // The bar marks the agent's own text, so that the agent cannot imitate the menu.
    const body = [...rest, ...requestLines(tool_call, escapeControls, style)].flatMap((line) =>
      line.split("\n"),
    );
    const lines = [
      style.yellow(style.bold(`? ${title}`)),
      ...body.map((line) => `  ${style.dim("│")} ${line}`),
      ...next.options.map(({ name }, at) => `  ${style.bold(String(at + 1))}) ${oneLine(name)}`),
    ];
    for (const line of lines) this.#printer.say(line);
    [this.#shown, this.#shownAt] = [next, Date.now()];
    this.#remind();
  }

  /**
   * Takes a line as the answer to the question showing. `typedAt` is the question that was being read
   * when a person typed it; a pipe's lines have none, and answer whatever comes. Returns whether it was taken.
   */
  async answer(line: string, typedAt?: string | null): Promise<boolean> {
    const asked = this.#shown;
    const option = asked && optionMeant(line, asked.options);
    if (!asked || (typedAt !== undefined && typedAt !== asked.permission_id)) {
      this.#printer.say(
        `Not taken: that was typed before ${asked ? "this question" : "any question"} was open.`,
      );
    } else if (!option)
      this.#printer.say("That is not one of the options. Give the number of one.");
    else {
      await this.#send(asked, option);
      return true;
    }
    if (asked) this.#remind();
    return false;
  }

  #remind(): void {
    this.#output.write("Answer with a number, y or n: ");
  }

  async #send(
    { permission_id }: PermissionRequest,
    { option_id }: PermissionOption,
  ): Promise<void> {
    try {
      await this.#client.answer(this.#sessionId, permission_id, option_id);
    } catch (error) {
      if (!(error instanceof LonglineError && error.type === "AlreadyDecided")) throw error;
      this.#printer.say(oneLine(error.message));
    }
    this.#forget(permission_id);
  }

  #forget(permissionId: string): void {
    this.#pending = this.#pending.filter((asked) => asked.permission_id !== permissionId);
    if (this.#shown?.permission_id === permissionId) this.#shown = null;
  }
}

/** `y` allows once. It never picks an "always allow" option. */
function optionMeant(line: string, options: PermissionOption[]): PermissionOption | undefined {
  const word = line.trim().toLowerCase();
  if (/^\d+$/.test(word)) return options[Number(word) - 1];
  if (/^y(es)?$/.test(word)) return options.find(({ kind }) => kind === "allow_once");
  return /^no?$/.test(word) ? options.find(({ kind }) => kind === "reject_once") : undefined;
}
