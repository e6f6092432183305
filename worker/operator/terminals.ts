import { LonglineError } from "../../shared/errors.ts";
import { MAX_INPUT_FRAME_BYTES, MAX_LAG_BYTES } from "../../shared/limits.ts";
import type { OperatorFrame } from "../../shared/link/runner-link.ts";
import { FromTerminal, type ToTerminal } from "../../shared/schema/shell.ts";
import { type Entrant, isRevoked, type SocketCredential } from "../platform/entrant.ts";
import { ListenerSet, lagged, withdrawn } from "../platform/listener-set.ts";
import {
  close,
  openSockets,
  readFrame,
  refuse,
  type Socket,
  type SocketHost,
  send,
} from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";

export const TERMINAL_TAG = "terminal";

interface Attachment extends Entrant {
  terminal: string;
  runner: string;
  session_id: string;
}

interface Runners {
  isOnline(runner: string): boolean;
  tell(runner: string, frame: OperatorFrame): void;
}

const attachmentOf = (socket: Socket): Attachment => socket.deserializeAttachment() as Attachment;

/**
 * The sockets of terminals. Their frames are passed to and from the runner's own socket, and
 * nothing of them is stored. The shell's host paces them by each terminal's acknowledgements.
 */
export class Terminals {
  readonly #host: SocketHost;
  readonly #runners: Runners;
  readonly #listeners: ListenerSet;

  constructor(host: SocketHost, runners: Runners) {
    this.#host = host;
    this.#runners = runners;
    this.#listeners = new ListenerSet(host, TERMINAL_TAG);
  }

  admit(accept: Accept, entrant: Entrant, runner: string, session_id: string): void {
    const terminal = crypto.randomUUID();
    const tagged: Accept = (tag) => accept(tag, `${TERMINAL_TAG}/${terminal}`);
    this.#open(this.#listeners.admit(tagged, entrant, { terminal, runner, session_id }));
  }

  /** A terminal waits, without a word, while its runner is away. It is opened anew on its return. */
  runnerChanged(runner: string): void {
    for (const socket of this.#where((it) => it.runner === runner)) this.#open(socket);
  }

  fromTerminal(socket: Socket, message: string | ArrayBuffer): void {
    const { terminal, runner, pass } = attachmentOf(socket);
    if (this.#hasExpired(pass)) throw withdrawn();
    const frame = readFrame(FromTerminal, message, MAX_INPUT_FRAME_BYTES);
    if (!this.#runners.isOnline(runner))
      send<ToTerminal>(socket, { type: "presence", online: false });
    else this.#runners.tell(runner, { type: "terminal", terminal, frame });
  }

  fromRunner(runner: string, terminal: string, frame: ToTerminal): void {
    const [socket] = openSockets(this.#host, `${TERMINAL_TAG}/${terminal}`);
    const attachment = socket && attachmentOf(socket);
    if (!socket || attachment?.runner !== runner) {
      this.#runners.tell(runner, { type: "terminal", terminal, frame: { type: "close" } });
    } else if (this.#hasExpired(attachment.pass)) this.#refuse(socket, withdrawn());
    // Only a terminal that acknowledges what it has not read can get this far behind.
    else if ((socket.bufferedAmount ?? 0) > MAX_LAG_BYTES) this.#refuse(socket, lagged());
    else {
      send(socket, frame);
      if (frame.type === "closed" || frame.type === "error") close(socket, frame.type);
    }
  }

  closed(socket: Socket): void {
    const { terminal, runner } = attachmentOf(socket);
    this.#runners.tell(runner, { type: "terminal", terminal, frame: { type: "close" } });
  }

  revoke(revoked: readonly string[]): void {
    for (const socket of this.#where((entrant) => isRevoked(entrant, revoked)))
      this.#refuse(socket, withdrawn());
  }

  /** Closes the terminals of a session, or of all a runner's sessions. */
  dismiss(id: string, refusal: LonglineError): void {
    for (const socket of this.#where(({ runner, session_id }) => [runner, session_id].includes(id)))
      this.#refuse(socket, refusal);
  }

  #open(socket: Socket): void {
    const { terminal, runner, session_id } = attachmentOf(socket);
    send<ToTerminal>(socket, { type: "presence", online: this.#runners.isOnline(runner) });
    this.#runners.tell(runner, { type: "terminal", terminal, frame: { type: "open", session_id } });
  }

  #refuse(socket: Socket, refusal: LonglineError): void {
    this.closed(socket);
    refuse(socket, refusal);
  }

  #where(matches: (attachment: Attachment) => boolean): Socket[] {
    return this.#listeners.sockets.filter((socket) => matches(attachmentOf(socket)));
  }

  #hasExpired(pass: SocketCredential): boolean {
    return (pass?.expires_at ?? Number.POSITIVE_INFINITY) <= this.#host.now();
  }
}

export function machineRevoked(): LonglineError {
  return new LonglineError("Ended", "This session's machine has been revoked.");
}

export function shellEnded(): LonglineError {
  return new LonglineError("Ended", "This session has ended, and its shell with it.");
}
