import { createInterface } from "node:readline";
import { type Client, type SessionEvent, UnreachableError } from "../../runner/node-client.ts";
import { deferred } from "../../runner/system/deferred.ts";
import { Timer } from "../../shared/clock.ts";
import { LonglineError } from "../../shared/errors.ts";
import { shortId } from "../output/listing.ts";
import { invocation, type Output, oneLine, printJson, stdout } from "../output/terminal.ts";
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
  onLine?(line: string, turnId: string): Promise<void>;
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
  readonly #end = deferred<SessionEvent | null>();
  #over = false;
  #caughtUp = false;
  #inputEnded = false;
  #shownAnswerHint = false;
  #offline = { server: false, machine: false };

  constructor(options: ViewerOptions) {
    const { client, sessionId, after, aside } = options;
    this.#options = options;
    this.printer = new Printer({ answer: stdout, aside, prompts: options.onLine !== undefined });
    this.#approvals = new Approvals(client, sessionId, this.printer, aside);
    const subscription = client.subscribe(sessionId, {
      after,
      onEvents: (events) => this.#step(() => this.#show(events)),
      onCaughtUp: () =>
        this.#step(() => {
          this.#caughtUp = true;
        }),
      onConnection: (connected) => this.#step(() => this.#setOffline("server", !connected)),
      onPresence: (online) => this.#step(() => this.#setOffline("machine", !online)),
      onError: (error) => this.#step(() => this.#end.reject(error)),
    });
    this.done = this.#end.promise.finally(() => subscription.close());
    this.#readInput();
  }

  leave(): void {
    this.#over = true;
    this.#end.resolve(null);
  }

  /** Events and lines are handled one after another, in the order they came. */
  #step(work: () => void): void {
    this.#steps = this.#steps
      .then(async () => {
        if (!this.#over) work();
        if (!this.#over && this.#caughtUp) await this.#handleInput();
      })
      .catch((error) => {
        // The session is still there to be followed, and the person can try again.
        if (!(error instanceof LonglineError || error instanceof UnreachableError))
          this.#end.reject(error);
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
      this.#end.resolve(event);
      return;
    }
  }

  async #handleInput(): Promise<void> {
    const { onLine, sessionId } = this.#options;
    for (;;) {
      await this.#approvals.showNext();
      const { asking } = this.#approvals;
      if (!onLine && !asking && !process.stdin.isTTY) return;
      const line = this.#lines.shift();
      if (line === undefined) break;
      // A line typed as the answer to a request that has just closed must not be sent as a prompt.
      const isAnswer = (asking || line.typedAt) && line.text.trim() !== "/cancel";
      try {
        if (!isAnswer) await onLine?.(line.text, line.turnId);
        else if (!(await this.#approvals.answer(line.text, line.typedAt)) && !onLine)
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
    if (!this.#inputEnded || !this.#approvals.asking || this.#shownAnswerHint) return;
    this.#shownAnswerHint = true;
    this.printer.say(
      `Waiting. There is no input here, so answer with: ${invocation()} attach ${shortId(sessionId)}`,
    );
  }

  /** Piped input with any other line is not a list of answers, so a "1" in it must approve nothing. */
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
          if (process.stdin.isTTY && this.#options.onLine) this.leave();
        }),
      );
  }

  #setOffline(who: "server" | "machine", away: boolean): void {
    if (this.#offline[who] === away) return;
    this.#offline[who] = away;
    const gone =
      who === "server"
        ? "The server cannot be reached. Trying again…"
        : "Waiting for the machine. Nothing is lost meanwhile.";
    this.printer.say(this.#options.aside.style.dim(away ? gone : `The ${who} is back.`));
  }
}
