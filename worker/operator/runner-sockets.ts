import { Timer } from "../../shared/clock.ts";
import { LonglineError } from "../../shared/errors.ts";
import {
  type AnswerOf,
  type InputOf,
  type OperatorFrame,
  QUESTIONS,
  type Question,
} from "../../shared/link/runner-link.ts";
import { DEFAULT_HEARTBEAT_MS } from "../../shared/reconnecting-socket.ts";
import { describeProblem } from "../../shared/schema/primitives.ts";
import {
  close,
  liveSockets,
  openSockets,
  type Pulse,
  refuse,
  type Socket,
  type SocketHost,
  send,
} from "../platform/sockets.ts";
import type { Accept } from "../platform/upgrade.ts";
import { machineRevoked, Terminals } from "./terminals.ts";

export const RUNNER_TAG = "runner";

export interface RunnerAttachment extends Pulse {
  runner: string;
  greeted: boolean;
  /** What the runner called this connection, if it named it. */
  connection?: string | undefined;
}

type Reply = { value: unknown } | { error: LonglineError };

export function runnerOffline(): LonglineError {
  const message = "The machine did not answer. Check that `longline runner` is running on it.";
  return new LonglineError("RunnerOffline", message);
}

/** On this refusal alone a runner stops its shells. */
export function asRevocation({ type, message }: LonglineError): LonglineError {
  return new LonglineError(type, message, { revoked: true });
}

/** On this refusal a runner stops dialling. An older one prints it, and dials less and less often. */
export function runnerIsCopy(): LonglineError {
  const message =
    "Another runner is connected as this machine, so one data directory is a copy of the other. " +
    "If this one is the copy, run `longline runner --pair-anew` here to make it a machine of its " +
    "own; a Longline too old for that flag needs runner/identity.json removed instead. If this " +
    "one is the original, do that on the other, and start this one again.";
  return new LonglineError("Conflict", message, { copy: true });
}

export function attachmentOf(socket: Socket): RunnerAttachment {
  return socket.deserializeAttachment() as RunnerAttachment;
}

/** The control sockets of an operator's runners, one each, and the questions out on them. */
export class RunnerSockets {
  readonly terminals: Terminals;
  readonly #host: SocketHost;
  readonly #waiting = new Map<string, { socket: Socket; settle(reply: Reply): void }>();
  readonly #onLost: (runner: string) => void;

  constructor(host: SocketHost, onLost: (runner: string) => void) {
    this.#host = host;
    this.terminals = new Terminals(host, this);
    this.#onLost = (runner) => {
      this.terminals.runnerChanged(runner);
      onLost(runner);
    };
  }

  /**
   * Whether another process is connected as this runner. One that dials again has dropped its old
   * socket, so an answer on that socket can only come from another.
   */
  async isHeldByAnother(runner: string, replaces: string | undefined): Promise<boolean> {
    const socket = this.#current(runner);
    if (!socket || (replaces && attachmentOf(socket).connection === replaces)) return false;
    try {
      await this.ask(runner, "report", {});
      return true;
    } catch (error) {
      if (!(error instanceof LonglineError)) throw error;
      if (error.type !== "RunnerOffline") return true;
      // Somebody else may have connected during the wait.
      return this.#current(runner) !== socket && this.isHeldByAnother(runner, replaces);
    }
  }

  admit(accept: Accept, runner: string, connection?: string): void {
    this.dismiss(runner);
    accept(RUNNER_TAG, runner).serializeAttachment({
      runner,
      greeted: false,
      connection,
      opened_at: this.#host.now(),
      heartbeat_ms: DEFAULT_HEARTBEAT_MS,
    } satisfies RunnerAttachment);
  }

  /** With a refusal it is for good: the runner has been revoked. */
  dismiss(runner: string, refusal?: LonglineError): void {
    if (refusal) this.terminals.dismiss(runner, machineRevoked());
    for (const socket of openSockets(this.#host, runner)) {
      if (refusal) refuse(socket, asRevocation(refusal));
      else close(socket, "replaced");
      this.abandonQuestions(socket);
    }
  }

  isOnline(runner: string): boolean {
    return this.#current(runner) !== undefined;
  }

  /** Sends if the runner is there. Whatever it must hear is said again when it connects. */
  tell(runner: string, frame: OperatorFrame): void {
    const socket = this.#current(runner);
    if (socket) send(socket, frame);
  }

  async ask<Asked extends Question>(
    runner: string,
    question: Asked,
    input: InputOf<Asked>,
  ): Promise<AnswerOf<Asked>> {
    const socket = this.#current(runner);
    if (!socket) throw runnerOffline();
    const id = crypto.randomUUID();
    const deadline = new Timer();
    const reply = await new Promise<Reply>((settle) => {
      this.#waiting.set(id, { socket, settle });
      deadline.set(QUESTIONS[question].deadlineMs, () => settle({ error: runnerOffline() }));
      send<OperatorFrame>(socket, { type: "ask", id, question, input });
    });
    deadline.clear();
    this.#waiting.delete(id);
    if ("error" in reply) throw reply.error;
    const answer = QUESTIONS[question].answer.safeParse(reply.value);
    if (answer.success) return answer.data as AnswerOf<Asked>;
    const problem = describeProblem(answer.error);
    throw new LonglineError("RunnerOffline", `The runner's answer is unusable (${problem}).`);
  }

  /** A reply counts only on the socket that was asked. */
  receiveReply(socket: Socket, id: string, reply: Reply): void {
    const waiting = this.#waiting.get(id);
    if (waiting?.socket === socket) waiting.settle(reply);
  }

  abandonQuestions(socket: Socket): void {
    for (const id of this.#waiting.keys())
      this.receiveReply(socket, id, { error: runnerOffline() });
  }

  #current(runner: string): Socket | undefined {
    return liveSockets(this.#host, runner, () => this.#onLost(runner)).find(
      (socket) => attachmentOf(socket).greeted,
    );
  }
}
