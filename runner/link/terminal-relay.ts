import type { Socket } from "node:net";
import { LonglineError, messageOf } from "../../shared/errors.ts";
import { MAX_EARLY_FRAMES, MAX_UNREAD_INPUT_BYTES } from "../../shared/limits.ts";
import type { OperatorFrame } from "../../shared/link/runner-link.ts";
import type { FromTerminal, ToTerminal } from "../../shared/schema/shell.ts";
import { requireAllowed } from "../config/allowance.ts";
import type { Machine } from "../config/machine.ts";
import { dialHost, readLines, sendLine } from "../shell/host-link.ts";
import type { Shells } from "../shell/shells.ts";

interface Relayed {
  sessionId: string;
  /** Null while the host is being dialled. */
  socket: Socket | null;
  /** What the terminal sent meanwhile. */
  early: FromTerminal[];
}

/** Passes frames between the terminals that the server holds and the hosts of their shells. */
export class TerminalRelay {
  readonly #machine: Machine;
  readonly #shells: Shells;
  readonly #send: (terminal: string, frame: ToTerminal) => void;
  readonly #terminals = new Map<string, Relayed>();

  constructor(
    machine: Machine,
    shells: Shells,
    send: (terminal: string, frame: ToTerminal) => void,
  ) {
    this.#machine = machine;
    this.#shells = shells;
    this.#send = send;
  }

  receive({ terminal, frame }: OperatorFrame & { type: "terminal" }): void {
    if (frame.type === "open") this.#open(terminal, frame.session_id);
    else if (frame.type === "close") this.#close(terminal);
    else this.#pass(terminal, frame);
  }

  /** The server opens again those it still holds, when the runner next connects. */
  closeAll(): void {
    for (const terminal of this.#terminals.keys()) this.#close(terminal);
  }

  /** Each is checked again against what the machine allows. */
  reopenAll(): void {
    for (const [terminal, { sessionId }] of [...this.#terminals]) this.#open(terminal, sessionId);
  }

  #pass(terminal: string, frame: FromTerminal): void {
    const relayed = this.#terminals.get(terminal);
    if (!relayed) return;
    const { socket, early } = relayed;
    if (socket && socket.writableLength < MAX_UNREAD_INPUT_BYTES) sendLine(socket, frame);
    else if (!socket && early.length < MAX_EARLY_FRAMES) early.push(frame);
    else this.#send(terminal, { type: "input_refused", message: "The shell is not answering." });
  }

  #open(terminal: string, sessionId: string): void {
    this.#close(terminal);
    const relayed: Relayed = { sessionId, socket: null, early: [] };
    this.#terminals.set(terminal, relayed);
    this.#connect(terminal, relayed).catch((error) => {
      const message = `The shell cannot be reached (${messageOf(error)}).`;
      const refusal =
        error instanceof LonglineError ? error : new LonglineError("HarnessFailed", message);
      this.#end(terminal, relayed, { type: "error", ...refusal.body });
    });
  }

  async #connect(terminal: string, relayed: Relayed): Promise<void> {
    requireAllowed(this.#machine, "shell");
    const dir = await this.#shells.whenReady(relayed.sessionId);
    if (!dir.open) {
      this.#end(terminal, relayed, { type: "closed", exit_code: dir.record()?.exit_code ?? null });
      return;
    }
    const socket = await dialHost(dir);
    const wanted = (): boolean => this.#terminals.get(terminal) === relayed;
    if (!wanted()) return void socket.destroy();
    relayed.socket = socket;
    readLines<ToTerminal>(socket, (frame) => wanted() && this.#send(terminal, frame));
    // If the shell was reset, this finds the new one; else it finds none, and says so.
    socket.on("close", () => wanted() && this.#open(terminal, relayed.sessionId));
    for (const line of [{ method: "watch" }, ...relayed.early.splice(0)]) sendLine(socket, line);
  }

  #end(terminal: string, relayed: Relayed, last: ToTerminal): void {
    if (this.#terminals.get(terminal) !== relayed) return;
    this.#terminals.delete(terminal);
    this.#send(terminal, last);
  }

  #close(terminal: string): void {
    this.#terminals.get(terminal)?.socket?.end();
    this.#terminals.delete(terminal);
  }
}
