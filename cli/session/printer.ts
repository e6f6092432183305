import {
  EMPTY_CONVERSATION,
  type EventOf,
  type ItemOf,
  type SessionEvent,
  type ToolCall,
} from "../../runner/node-client.ts";
import { applyEvent, type ConversationDraft } from "../../shared/session/conversation.ts";
import { ItemList, toolKey } from "../../shared/session/item-list.ts";
import { typedText } from "../../shared/session/slash-command.ts";
import { isFinished } from "../../shared/session/state-fold.ts";
import { outcomeOf } from "../../shared/session/tool-outcome.ts";
import { shorten } from "../../shared/text.ts";
import { type Output, plain } from "../output/terminal.ts";
import { diffLines } from "./tool-text.ts";

const DETAIL_LINES = 5;
const LINE_LENGTH = 160;
/** The start of an escape sequence at the end of a chunk. Its rest is in the next one. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is there to find them
const OPEN_ESCAPE = /\u001b(\[[\d;?]{0,32}|\][^\u0007\u001b\n]{0,256})?$/;

const STOP_REASONS = new Map([
  ["cancelled", "Cancelled."],
  ["max_tokens", "The model reached its output limit."],
  ["max_turn_requests", "The agent reached its limit of steps for one turn."],
  ["refusal", "The model declined to go on."],
]);

export interface PrinterOptions {
  /** Where the agent's answer goes. */
  answer: Output;
  /** Where everything else goes. */
  aside: Output;
  /** Whether to print prompts. `run` does not: the person has just typed it. */
  prompts: boolean;
}

/** Prints a transcript as it arrives. */
export class Printer {
  readonly #options: PrinterOptions;
  readonly #view: ConversationDraft = { ...EMPTY_CONVERSATION, items: new ItemList() };
  /** The id of the latest permission request for each tool call, by the call's key. */
  readonly #permissionIds = new Map<string, string>();
  #plan: EventOf<"plan">["entries"] = [];
  #heldEscape = "";
  #streaming: "delta" | "thought" | null = null;

  constructor(options: PrinterOptions) {
    this.#options = options;
  }

  /** A line that is not the agent's answer. */
  say(text: string): void {
    this.#switchTo(null);
    this.#options.aside.line(text);
  }

  print(event: SessionEvent): void {
    if (event.type === "delta" || event.type === "thought") {
      this.#stream(event);
      return;
    }
    if (event.type === "turn_dispatched") this.#forgetEarlierTurns();
    for (const line of this.#apply(event)) this.say(line);
    if (event.type === "turn_completed") this.#switchTo(null);
  }

  /** They are on the screen already, and need not stay in memory. */
  #forgetEarlierTurns(): void {
    this.#view.items = new ItemList();
    this.#permissionIds.clear();
    this.#plan = [];
  }

  /** Folds an event into the view, and returns the lines to print for it. */
  #apply(event: SessionEvent): string[] {
    const { style } = this.#options.aside;
    const { items, queued } = this.#view;
    const was =
      event.type === "tool_call" ? items.get(toolKey(event.turn_id, event.call_id)) : undefined;
    applyEvent(this.#view, event);
    switch (event.type) {
      case "turn_dispatched":
      case "turn_failed":
      case "turn_completed":
        return [...this.#promptLines(queued, event.turn_id), ...this.#endLines(event)];
      case "tool_call":
        return this.#toolLines(event, was?.call);
      case "plan": {
        const earlier = this.#plan;
        this.#plan = event.entries;
        return this.#planLines(event, earlier);
      }
      case "permission_asked":
        this.#permissionIds.set(
          toolKey(event.turn_id, event.tool_call.call_id),
          event.permission_id,
        );
        return [];
      case "permission_decided":
        return this.#decisionLines(event);
      case "notice":
        return [(event.level === "info" ? style.dim : style.yellow)(plain(event.message))];
      case "image":
        return [style.dim("An image, which the console shows.")];
      case "history_copied":
        return [style.dim(event.by === "fork" ? "Forked here." : "Restored here.")];
      case "conversation_cleared":
        return [style.dim("Conversation cleared. The agent no longer remembers anything above.")];
      case "document_edit":
        return [`${style.green("✓")} Edited the shared document ${brief(event.path)}`];
      case "cancel_requested":
        return [style.dim("Stopping…")];
      case "state":
        return event.state === "ended"
          ? [style.dim(`The session has ended. ${plain(event.reason ?? "")}`)]
          : [];
      default:
        return [];
    }
  }

  /** A prompt is printed when it leaves the queue, so that it stands above its own answer. */
  #promptLines(queued: ItemOf<"prompt">[], turnId: string): string[] {
    const request = queued.find((item) => item.turn_id === turnId)?.request;
    if (!request || !this.#options.prompts) return [];
    const { bold, cyan } = this.#options.aside.style;
    const text = plain(typedText(request));
    return ["", ...text.split("\n").map((line) => `${cyan("›")} ${bold(line)}`), ""];
  }

  #decisionLines({ permission_id, by }: EventOf<"permission_decided">): string[] {
    const item = this.#view.items.get(`permission ${permission_id}`);
    if (!item) return [];
    const option = item.decision?.option;
    const answer = option?.kind.startsWith("allow") ? "Allowed" : "Denied";
    const verdict = (option ? answer : "Withdrawn") + (by === "policy" ? " by policy" : "");
    const name = brief(item.asked.tool_call.name ?? "a tool");
    return [this.#options.aside.style.dim(`${verdict}: ${name}`)];
  }

  #endLines(event: SessionEvent): string[] {
    const { red, yellow } = this.#options.aside.style;
    if (event.type === "turn_failed") return [red(`The turn failed. ${plain(event.message)}`)];
    if (event.type !== "turn_completed" || event.stop_reason === "end_turn") return [];
    return [yellow(STOP_REASONS.get(event.stop_reason) ?? `Stopped: ${brief(event.stop_reason)}.`)];
  }

  /** A call is printed when it finishes. A command, which may take long, also when it starts. */
  #toolLines({ turn_id, call_id }: EventOf<"tool_call">, was: ToolCall | undefined): string[] {
    const key = toolKey(turn_id, call_id);
    const call = this.#view.items.get(key)?.call;
    if (!call || call.status === was?.status) return [];
    const { style } = this.#options.aside;
    const name = brief(call.name ?? "Tool");
    if (!isFinished(call.status)) {
      return call.status === "in_progress" && call.kind === "execute"
        ? [style.dim(`… ${name}`)]
        : [];
    }
    const asked = this.#view.items.get(`permission ${this.#permissionIds.get(key)}`);
    const diff = asked ? [] : diffLines(call, brief, style);
    const outcome = outcomeOf(call, asked?.decision ?? null);
    const quiet = call.kind === "read" && outcome === "done";
    const output = quiet
      ? []
      : plain(call.output ?? "")
          .trimEnd()
          .split("\n")
          .filter(Boolean);
    const detail =
      diff.length > 0 ? diff : output.map((line) => style.dim(shorten(line, LINE_LENGTH)));
    const hidden = detail.length - DETAIL_LINES;
    const more =
      hidden > 0 ? [style.dim(`… ${call.blobs.length > 0 ? "many" : hidden} more lines`)] : [];
    const mark = outcome === "done" ? style.green("✓") : style.red("✗");
    const note = outcome === "denied" ? " (denied)" : call.unfinished ? " (unfinished)" : "";
    return [
      `${mark} ${name}${note && style.dim(note)}`,
      ...[...detail.slice(0, DETAIL_LINES), ...more].map((line) => `    ${line}`),
    ];
  }

  /** The whole plan when its steps change; after that, only the step that is begun. */
  #planLines({ entries }: EventOf<"plan">, earlier: EventOf<"plan">["entries"]): string[] {
    const { dim } = this.#options.aside.style;
    if (entries.length === 0) return [];
    const sameSteps =
      entries.length === earlier.length &&
      entries.every((it, at) => it.content === earlier[at]?.content);
    if (!sameSteps) {
      const box = (status: string): string => (status === "completed" ? "[x]" : "[ ]");
      return [dim("Plan"), ...entries.map((it) => dim(`  ${box(it.status)} ${brief(it.content)}`))];
    }
    const begun = entries.filter(
      (it, at) => it.status === "in_progress" && earlier[at]?.status !== it.status,
    );
    return begun.map((it) => dim(`→ ${brief(it.content)}`));
  }

  #stream({ type, text }: EventOf<"delta" | "thought">): void {
    this.#switchTo(type);
    const whole = this.#heldEscape + text;
    this.#heldEscape = OPEN_ESCAPE.exec(whole)?.[0] ?? "";
    const safe = plain(whole.slice(0, whole.length - this.#heldEscape.length));
    const { answer, aside } = this.#options;
    if (type === "delta") answer.write(safe);
    else aside.write(safe.replace(/.+/g, (line) => aside.style.dim(line)));
  }

  #switchTo(stream: "delta" | "thought" | null): void {
    if (stream === this.#streaming) return;
    this.#streaming = stream;
    this.#heldEscape = "";
    this.#options.answer.endLine();
    this.#options.aside.endLine();
  }
}

function brief(text: string): string {
  return shorten(plain(text).replace(/\n/g, " "), LINE_LENGTH);
}
