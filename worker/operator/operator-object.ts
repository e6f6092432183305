import { DurableObject } from "cloudflare:workers";
import type { Env } from "../env.ts";
import { operatorOf, sessionOf } from "../objects.ts";
import { type Outcome, serve } from "../platform/rpc.ts";
import { close, isOpen, refuseFrame } from "../platform/sockets.ts";
import { answerUpgrade, socketHost } from "../platform/upgrade.ts";
import { admit, type OperatorTicket } from "./admission.ts";
import { Operator } from "./operator.ts";
import { callsOn } from "./operator-calls.ts";
import { receiveFromRunner } from "./runner-frames.ts";
import { attachmentOf, RUNNER_TAG } from "./runner-sockets.ts";
import { TERMINAL_TAG } from "./terminals.ts";

/** One per person. It only connects the runtime to the modules beside it. */
export class OperatorObject extends DurableObject<Env> {
  readonly #operator = new Operator({
    ...socketHost(this.ctx),
    storage: this.ctx.storage,
    ownerSecret: this.env.LONGLINE_OWNER_TOKEN ?? "",
    operator: (subject) => operatorOf(this.env, subject),
    session: (subject, sessionId) => sessionOf(this.env, subject, sessionId),
  });
  readonly #calls = callsOn(this.#operator);

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    void ctx.blockConcurrencyWhile(() => this.#operator.secret.wake());
  }

  invoke(method: string, args: unknown[]): Promise<Outcome> {
    return serve(this.#calls, method, args);
  }

  override fetch(request: Request): Promise<Response> {
    return answerUpgrade<OperatorTicket>(this.ctx, request, (ticket, accept) =>
      admit(this.#operator, ticket, accept),
    );
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    const operator = this.#operator;
    if (!isOpen(socket) || !operator.exists) return;
    try {
      if (this.#is(socket, RUNNER_TAG)) await receiveFromRunner(operator, socket, message);
      else if (this.#is(socket, TERMINAL_TAG))
        operator.sockets.terminals.fromTerminal(socket, message);
    } catch (error) {
      refuseFrame(socket, error, { runner: attachmentOf(socket).runner });
    }
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    // A hibernatable socket stays half open until this end closes too.
    close(socket, "closed");
    const { sockets } = this.#operator;
    if (this.#is(socket, TERMINAL_TAG)) sockets.terminals.closed(socket);
    if (!this.#is(socket, RUNNER_TAG)) return;
    const { runner } = attachmentOf(socket);
    sockets.abandonQuestions(socket);
    if (!sockets.isOnline(runner)) sockets.terminals.runnerChanged(runner);
    if (this.#operator.exists) await this.#operator.announceRunner(runner);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  #is(socket: WebSocket, tag: string): boolean {
    return this.ctx.getTags(socket).includes(tag);
  }
}
