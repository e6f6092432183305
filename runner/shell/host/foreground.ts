import { Timer } from "../../../shared/clock.ts";
import { LonglineError } from "../../../shared/errors.ts";
import { MAX_NAME_LENGTH } from "../../../shared/limits.ts";
import { PROMPT_DEADLINE_MS, type ShellStatus } from "../../../shared/schema/shell.ts";
import { shorten } from "../../../shared/text.ts";
import type { Command } from "./command.ts";
import { type Hooks, type Mark, TAKE_KEY } from "./hooks.ts";

/** A prompt theme may drop the mark that the line editor is ready, so it is assumed after this long. */
const EDITOR_GRACE_MS = 250;

export interface ForegroundOptions {
  hooks: Hooks;
  /** The last that an earlier shell of this session used. */
  generation: number;
  onGeneration(generation: number): void;
  press(keys: string): void;
  /** The name of the program that has the terminal. */
  program(): string;
}

interface Offer {
  command: Command;
  taken: boolean;
  started(): void;
  refuse(refusal: LonglineError): void;
}

type ForegroundStatus = Pick<
  ShellStatus,
  "command_running" | "command_generation" | "execution_id" | "command" | "ready"
>;

/**
 * What the shell is doing, as its marks tell. A command that is sent is never typed, where it could
 * join a person's half-written line or feed their program. It is put on offer, and the shell is sent
 * a key on which it takes the offer only if it is at a fresh prompt.
 */
export class Foreground {
  readonly #options: ForegroundOptions;
  readonly #deadline = new Timer();
  readonly #grace = new Timer();
  #phase: "starting" | "prompting" | "editing" | "running" | "resting" = "starting";
  #generation: number;
  /** Null while nothing runs, or what runs was typed. */
  #command: Command | null = null;
  #offer: Offer | null = null;

  constructor(options: ForegroundOptions) {
    this.#options = options;
    this.#generation = options.generation;
  }

  get running(): boolean {
    return this.#phase === "running" || this.#phase === "resting";
  }

  get status(): ForegroundStatus {
    const { execution_id = null, command } = this.#command?.record ?? {};
    return {
      command_running: this.running,
      command_generation: this.#generation,
      execution_id,
      command: this.running ? shorten(command ?? this.#options.program(), MAX_NAME_LENGTH) : null,
      ready: this.#phase !== "starting",
    };
  }

  requireFree(): void {
    if (this.running || this.#offer) throw this.#busy();
  }

  /** Resolves when the command has started. If it rejects, the command never runs. */
  start(command: Command): Promise<void> {
    return new Promise((started, refuse) => {
      this.#options.hooks.offer(command.record.command);
      this.#offer = { command, taken: false, started, refuse };
      this.#deadline.set(PROMPT_DEADLINE_MS, () => this.#giveUp());
      if (this.#phase === "editing") this.#options.press(TAKE_KEY);
    });
  }

  output(text: string): void {
    if (this.#phase === "running") this.#command?.append(text);
  }

  mark(mark: Mark): void {
    switch (mark.type) {
      case "took":
        if (this.#offer) this.#offer.taken = true;
        break;
      case "start":
        this.#begin();
        this.#withdraw(() => this.#busy());
        break;
      case "rest":
        if (this.running) this.#phase = "resting";
        break;
      case "done":
        // Ctrl-C discards output that is on its way, so the marks before this one may not have come.
        if (mark.took && this.#offer && !this.#command) this.#beginOffer();
        this.#finish(mark.exitCode);
        this.#grace.set(EDITOR_GRACE_MS, () => this.mark({ type: "editing" }));
        break;
      case "editing":
        if (this.#phase !== "prompting") break;
        this.#phase = "editing";
        if (this.#offer) this.#options.press(TAKE_KEY);
        break;
    }
  }

  /** The shell is gone, or is being stopped. */
  end(exitCode: number | null): void {
    const message = "The shell ended before it took the command. Check its startup files.";
    this.#withdraw(() => new LonglineError("HarnessFailed", message, { command_started: false }));
    if (this.#offer) this.#beginOffer();
    this.#finish(exitCode);
  }

  #begin(): void {
    if (this.#offer?.taken) this.#beginOffer();
    // Bash starts each of several pasted lines with no prompt between them.
    else if (!this.running) this.#options.onGeneration(++this.#generation);
    this.#phase = "running";
  }

  #beginOffer(): void {
    if (!this.#offer) return;
    const { command, started } = this.#offer;
    this.#offer = null;
    this.#deadline.clear();
    this.#options.onGeneration(++this.#generation);
    command.setGeneration(this.#generation);
    this.#command = command;
    this.#phase = "running";
    started();
  }

  #finish(exitCode: number | null): void {
    this.#command?.complete(exitCode);
    this.#command = null;
    this.#phase = "prompting";
  }

  /** It does nothing if the shell has taken the offer meanwhile. */
  #withdraw(refusal: () => LonglineError): void {
    const offer = this.#offer;
    if (!offer || !this.#options.hooks.withdraw()) return;
    this.#offer = null;
    this.#deadline.clear();
    offer.refuse(refusal());
  }

  #giveUp(): void {
    const message =
      "The shell is not at a prompt, so the command was not run. Look at its terminal: a startup " +
      "file may be waiting, or a line may be unfinished. Resetting the shell also clears it.";
    this.#withdraw(() => new LonglineError("Conflict", message, { command_started: false }));
    this.#beginOffer();
  }

  #busy(): LonglineError {
    const { ready, command_running, ...running } = this.status;
    const { execution_id, command = "" } = this.#offer?.command.record ?? {};
    const which = command_running
      ? running
      : { command_generation: null, execution_id, command: shorten(command, MAX_NAME_LENGTH) };
    const message = `The shell is running \`${which.command}\`. Wait for it, interrupt it, or run this one in the background.`;
    return new LonglineError("CommandAlreadyRunning", message, {
      ...which,
      command_started: false,
    });
  }
}
