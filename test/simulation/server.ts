import { Operator } from "../../worker/operator/operator.ts";
import { callsOn } from "../../worker/operator/operator-calls.ts";
import { receiveFromRunner } from "../../worker/operator/runner-frames.ts";
import { close, isOpen, refuseFrame } from "../../worker/platform/sockets.ts";
import { SessionCalls } from "../../worker/session/session-calls.ts";
import { SessionSlot } from "../../worker/session/session-slot.ts";
import { ObjectRuntime } from "./object-runtime.ts";

export const SESSION_ID = "00000000-0000-4000-8000-000000000001";
const RUNNER_ID = "00000000-0000-4000-8000-000000000002";
const SUBJECT = "operator";

/** The real session and operator, each wired to a simulated runtime as its Durable Object wires it. */
export class Server {
  readonly session;
  readonly operator;

  constructor(world, watchedPaceMs) {
    this.session = new ObjectRuntime(world, (host) =>
      sessionObject({ ...host, watchedPaceMs, operator: () => host.stubOf(this.operator) }),
    );
    this.operator = new ObjectRuntime(world, (host) =>
      operatorObject({ ...host, session: () => host.stubOf(this.session) }),
    );
  }

  async createSession() {
    const entry = await this.session.run(({ calls }) =>
      calls.create(SUBJECT, {
        type: "session_created",
        session_id: SESSION_ID,
        harness: "simulated",
        account: null,
        runner: RUNNER_ID,
        workdir: "/workspace",
        title: null,
        permissions: "ask",
        config: {},
      }),
    );
    await this.operator.run(({ operator }) => {
      operator.establish(SUBJECT);
      operator.runners.enrol({
        id: RUNNER_ID,
        name: "laptop",
        digest: "0".repeat(64),
        parent: null,
        expires_at: null,
      });
      operator.index.add(entry);
    });
  }
}

function sessionObject(host) {
  const slot = new SessionSlot(host);
  return {
    slot,
    calls: new SessionCalls(slot),
    admit: (ticket, accept) => slot.admit(ticket, accept),
    message: (socket, text) => slot.receive(socket, text),
    closed(socket) {
      close(socket, "closed");
      slot.find()?.changed();
    },
    alarm: () => slot.find()?.alarm(),
  };
}

function operatorObject(host) {
  const operator = new Operator(host);
  return {
    operator,
    calls: callsOn(operator),
    admit: (_, accept) => operator.sockets.admit(accept, RUNNER_ID),
    async message(socket, text) {
      if (!isOpen(socket)) return;
      try {
        await receiveFromRunner(operator, socket, text);
      } catch (error) {
        refuseFrame(socket, error, {});
      }
    },
    closed(socket) {
      close(socket, "closed");
      return operator.announceRunner(RUNNER_ID);
    },
  };
}
