import { createInterface } from "node:readline";
import { type Client, type SessionEvent, UnreachableError } from "../../runner/node-client.ts";
import { Timer } from "../../shared/clock.ts";
import { LonglineError } from "../../shared/errors.ts";
import { shortId } from "../output/listing.ts";
import { printJson } from "../output/print-json.ts";
import { invocation, type Output, oneLine, stdout } from "../output/terminal.ts";
import { Approvals } from "./approvals.ts";
import { Printer } from "./printer.ts";

export interface ViewerOptions {
  client: Client;
  sessionId: string;
  after: number | undefined;
  /** Where everything but the agent's answer goes. */
  aside: Output;
  /** Print each event as a line of JSON instead. */
  json: boolean;
  /** Whether an event is one to show. */
  shows(event: SessionEvent): boolean;
  /** Whether there is nothing to show after this event. */
  isLast(event: SessionEvent): boolean;
  /** Takes a line that answers no question. Without it, only answers are read. */
  talk?(line: string, turnId: string): Promise<void>;
}

const RETRY_MS = 1000;

interface TypedLine {
  text: string;
  /** The turn that it becomes, if it is a prompt, however often it has to be sent. */
  turnId: string;
  /** The question that was being read as a person typed it. */
  typedAt?: string | null;
  held?: boolean;
}

/** Follows a session in the terminal: it prints events, and takes lines from stdin. */
export class Viewer {
  readonly printer: Printer;
  /** Resolves with the last event, or with null when the person leaves. */
  readonly done: Promise<SessionEvent | null>;
  readonly #options: ViewerOptions;
  readonly #approvals: Approvals;
  /** Lines read and not yet used. A pipe's answers wait here for their questions. */
  readonly #lines: TypedLine[] = [];
  readonly #retry = new Timer();
  #steps: Promise<void> = Promise.resolve();
  #finish: (last: SessionEvent | null) => void = () => undefined;
  #fail: (error: unknown) => void = () => undefined;
  #over = false;
  #caughtUp = false;
  #inputEnded = false;
  #saidHowToAnswer = false;
  #away = { server: false, machine: false };

  constructor(options: ViewerOptions) {
    const { client, sessionId, after, aside } = options;
    this.#options = options;
    this.printer = new Printer({ answer: stdout, aside, prompts: options.talk !== undefined });
    this.#approvals = new Approvals(client, sessionId, this.printer, aside);
    const subscription = client.subscribe(sessionId, {
      after,
      onEvents: (events) => this.#step(() => this.#show(events)),
      onCaughtUp: () =>
        this.#step(() => {
          this.#caughtUp = true;
        }),
      onConnection: (connected) => this.#step(() => this.#noteAway("server", !connected)),
      onPresence: (online) => this.#step(() => this.#noteAway("machine", !online)),
      onError: (error) => this.#step(() => this.#fail(error)),
    });
    this.done = new Promise<SessionEvent | null>((resolve, reject) => {
      [this.#finish, this.#fail] = [resolve, reject];
    }).finally(() => subscription.close());
    this.#readInput();
  }

  leave(): void {
    this.#over = true;
    this.#finish(null);
  }

  /** Events and lines are handled one after another, in the order they came. */
  #step(work: () => void): void {
    this.#steps = this.#steps
      .then(async () => {
        if (!this.#over) work();
        if (!this.#over && this.#caughtUp) await this.#converse();
      })
      .catch((error) => {
        // The session is still there to be followed, and the person can try again.
        if (!(error instanceof LonglineError || error instanceof UnreachableError))
          this.#fail(error);
        else this.printer.say(this.#options.aside.style.red(oneLine(error.message)));
      });
  }

  #show(events: SessionEvent[]): void {
    const { shows, isLast, json } = this.#options;
    for (const event of events) {
      if (!shows(event)) continue;
      this.#approvals.note(event);
      if (json) printJson(event);
      else this.printer.print(event);
      if (!isLast(event)) continue;
      this.#over = true;
      this.#finish(event);
      return;
    }
  }

  async #converse(): Promise<void> {
    const { talk, sessionId } = this.#options;
    for (;;) {
      await this.#approvals.showNext();
      const { asking } = this.#approvals;
      if (!talk && !asking && !process.stdin.isTTY) return;
      const line = this.#lines.shift();
      if (line === undefined) break;
      // An answer that comes just too late is still no prompt.
      const isAnswer = (asking || line.typedAt) && line.text.trim() !== "/cancel";
      try {
        if (!isAnswer) await talk?.(line.text, line.turnId);
        else if (!(await this.#approvals.answer(line.text, line.typedAt)) && !talk)
          this.#distrustPipe();
      } catch (error) {
        if (!(error instanceof UnreachableError)) throw error;
        this.#lines.unshift(line);
        this.#retry.set(RETRY_MS, () => this.#step(() => undefined));
        if (!line.held) this.printer.say("Not sent yet. It will be when the server is back.");
        line.held = true;
        return;
      }
    }
    if (!this.#inputEnded || !this.#approvals.asking || this.#saidHowToAnswer) return;
    this.#saidHowToAnswer = true;
    this.printer.say(
      `Waiting. There is no input here, so answer with: ${invocation()} attach ${shortId(sessionId)}`,
    );
  }

  /** A pipe that holds anything but answers is some other text, in which a "1" must approve nothing. */
  #distrustPipe(): void {
    if (process.stdin.isTTY) return;
    this.#lines.length = 0;
    this.#inputEnded = true;
  }

  #readInput(): void {
    // The terminal does its own line editing, and so Ctrl-C stays a signal.
    createInterface({ input: process.stdin, terminal: false })
      .on("line", (text) => {
        const typed = process.stdin.isTTY && { typedAt: this.#approvals.beingRead };
        if (process.stdin.isTTY) this.#options.aside.noteEnter();
        this.#step(
          () =>
            this.#inputEnded || this.#lines.push({ text, turnId: crypto.randomUUID(), ...typed }),
        );
      })
      .on("close", () =>
        this.#step(() => {
          this.#inputEnded = true;
          if (process.stdin.isTTY && this.#options.talk) this.leave();
        }),
      );
  }

  #noteAway(who: "server" | "machine", away: boolean): void {
    if (this.#away[who] === away) return;
    this.#away[who] = away;
    const gone =
      who === "server"
        ? "The server cannot be reached. Trying again…"
        : "Waiting for the machine. Nothing is lost meanwhile.";
    this.printer.say(this.#options.aside.style.dim(away ? gone : `The ${who} is back.`));
  }
}
