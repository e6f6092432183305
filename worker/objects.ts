import type { AnswerOf, InputOf, Question } from "../shared/link/runner-link.ts";
import { OWNER_SUBJECT } from "../shared/tokens.ts";
import type { Env } from "./env.ts";
import type { OperatorCalls } from "./operator/operator-calls.ts";
import { type ObjectStub, type Remote, remote } from "./platform/rpc.ts";
import type { AttachmentCalls } from "./session/attachment-calls.ts";
import type { CopyCalls } from "./session/copy-calls.ts";
import type { SessionCalls } from "./session/session-calls.ts";

/** The subject is part of the name, so no caller can even address another operator's session. */
export function sessionStub(env: Env, subject: string, sessionId: string): ObjectStub {
  return env.SESSIONS.getByName(`${subject}/${sessionId}`);
}

export function operatorStub(env: Env, subject: string): ObjectStub {
  return env.OPERATORS.getByName(subject);
}

export function sessionOf(
  env: Env,
  subject: string,
  sessionId: string,
): Remote<SessionCalls & AttachmentCalls & CopyCalls> {
  return remote(() => sessionStub(env, subject, sessionId));
}

export function operatorOf(env: Env, subject: string): Remote<OperatorCalls> {
  return remote(() => operatorStub(env, subject));
}

/** What belongs to the whole server, its people and its pairings, is kept by the owner's object. */
export function directoryOf(env: Env): Remote<OperatorCalls> {
  return operatorOf(env, OWNER_SUBJECT);
}

/** Puts a question to one of an operator's machines, through their object. */
export function askRunner<Asked extends Question>(
  env: Env,
  subject: string,
  runner: string,
  question: Asked,
  input: InputOf<Asked>,
): Promise<AnswerOf<Asked>> {
  return operatorOf(env, subject).ask(subject, runner, question, input) as Promise<AnswerOf<Asked>>;
}
