import { LonglineError } from "../../shared/errors.ts";
import { MAX_RUNNERS } from "../../shared/limits.ts";
import type { AnswerOf, InputOf, Question } from "../../shared/link/runner-link.ts";
import type { EnrolRunner, RunnerCredential } from "../../shared/schema/descriptor.ts";
import { digestOf, mintToken } from "../../shared/tokens.ts";
import { anchorOf, type Minter } from "./access.ts";
import type { Operator } from "./operator.ts";
import { noSuchRunner } from "./runner-registry.ts";

/** Whoever takes over a runner's id gets its sessions' prompts, and runs them as it likes. */
const TAKING_OVER = ["read", "drive", "approve"] as const;

/** What the Worker and the sessions can ask about an operator's machines. */
export class MachineCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  async enrolRunner(
    subject: string,
    by: Minter,
    { name, known_as }: EnrolRunner,
  ): Promise<RunnerCredential> {
    const operator = this.#operator.establish(subject);
    const { runners, sockets } = operator;
    const mayTakeOver = TAKING_OVER.every((grant) => by.grants.includes(grant));
    const known = known_as.find((each) => mayTakeOver && runners.isActive(each));
    if (!known && runners.all().length >= MAX_RUNNERS) {
      throw new LonglineError(
        "RateLimited",
        `An operator is limited to ${MAX_RUNNERS} machines. Revoke one.`,
      );
    }
    const id = known ?? crypto.randomUUID();
    const token = mintToken("runner", { subject, runner: id });
    const digest = await digestOf(token);
    const anchor = anchorOf(operator, by.id);
    runners.enrol({
      id,
      name,
      digest,
      parent: anchor?.id ?? null,
      expires_at: anchor?.expires_at ?? null,
    });
    sockets.dismiss(id);
    operator.publishInventory();
    return { id, token };
  }

  renameRunner(subject: string, id: string, name: string): void {
    this.#operator.establish(subject).withRunner(id).runners.rename(id, name);
    this.#operator.publishInventory();
  }

  revokeRunner(subject: string, id: string): Promise<void> {
    if (this.#operator.establish(subject).runners.knows(id)) return this.#operator.revokeRunner(id);
    throw noSuchRunner();
  }

  /** Also one that has been revoked. */
  knowsRunner(id: string): boolean {
    return this.#operator.exists && this.#operator.runners.knows(id);
  }

  isRunnerOnline(id: string): boolean {
    return this.#operator.sockets.isOnline(id);
  }

  ask(subject: string, id: string, question: Question, input: InputOf<Question>): Promise<unknown> {
    return this.#operator.establish(subject).withRunner(id).sockets.ask(id, question, input);
  }

  checkDocument(
    runner: string,
    input: InputOf<"check_document">,
  ): Promise<AnswerOf<"check_document">> {
    return this.#operator.sockets.ask(runner, "check_document", input);
  }
}
