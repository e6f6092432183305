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

  invoke(method: string, args: unknown[]): Promise<Outcome> {
    return serve(this.#calls, method, args);
  }

  override fetch(request: Request): Promise<Response> {
    return answerUpgrade<OperatorTicket>(this.ctx, request, (ticket, accept) =>
      admit(this.#operator, ticket, accept),
    );
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    if (!this.#isRunner(socket) || !isOpen(socket) || !this.#operator.exists) return;
    try {
      await receiveFromRunner(this.#operator, socket, message);
    } catch (error) {
      refuseFrame(socket, error, { runner: attachmentOf(socket).runner });
    }
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    // A hibernatable socket stays half open until this end closes too.
    close(socket, "closed");
    if (!this.#isRunner(socket)) return;
    this.#operator.sockets.abandonQuestions(socket);
    if (this.#operator.exists) await this.#operator.announceRunner(attachmentOf(socket).runner);
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  #isRunner(socket: WebSocket): boolean {
    return this.ctx.getTags(socket).includes(RUNNER_TAG);
  }
}
