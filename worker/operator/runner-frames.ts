import { LonglineError } from "../../shared/errors.ts";
import { MAX_RUNNER_FRAME_BYTES } from "../../shared/limits.ts";
import { type OperatorFrame, RunnerFrame } from "../../shared/link/runner-link.ts";
import { withdrawn } from "../platform/listener-set.ts";
import { readFrame, type Socket, send } from "../platform/sockets.ts";
import type { Operator } from "./operator.ts";
import { releaseMissed } from "./release.ts";
import { asRevocation, attachmentOf, type RunnerAttachment } from "./runner-sockets.ts";

/** Acts on one frame from a runner. What it throws closes the socket, and the runner reconnects. */
export async function receiveFromRunner(
  operator: Operator,
  socket: Socket,
  message: string | ArrayBuffer,
): Promise<void> {
  const frame = readFrame(RunnerFrame, message, MAX_RUNNER_FRAME_BYTES);
  const attachment = attachmentOf(socket);
  const { runner } = attachment;
  if (!operator.runners.isActive(runner)) throw asRevocation(withdrawn());
  // A runner is believed only about its own sessions.
  const owns = (id: string): boolean => operator.index.find(id)?.summary.runner === runner;
  switch (frame.type) {
    case "hello": {
      operator.runners.saveReport(runner, frame.report);
      const { heartbeat_ms } = frame;
      const greeted: RunnerAttachment = { ...attachment, heartbeat_ms, greeted: true };
      socket.serializeAttachment(greeted);
      send<OperatorFrame>(socket, { type: "welcome" });
      for (const indexed of operator.index.activeOn(runner)) operator.orderStart(indexed);
      if (frame.holding) releaseMissed(operator, runner, frame.holding);
      // It says hello again whenever its report changes.
      if (!attachment.greeted) operator.sockets.terminals.runnerChanged(runner);
      return operator.announceRunner(runner);
    }
    case "claim": {
      const { session_id, epoch, digest } = frame;
      const granted = owns(session_id) && (await operator.session(session_id).claim(epoch, digest));
      return send<OperatorFrame>(socket, { type: "claimed", session_id, epoch, granted });
    }
    case "decline":
      if (!owns(frame.session_id)) return;
      return operator.session(frame.session_id).decline(frame.epoch, frame.message);
    case "terminal":
      return operator.sockets.terminals.fromRunner(runner, frame.terminal, frame.frame);
    case "answer":
      return operator.sockets.receiveReply(socket, frame.id, { value: frame.value });
    case "refusal": {
      const error = LonglineError.from(frame.error);
      return operator.sockets.receiveReply(socket, frame.id, { error });
    }
  }
}
