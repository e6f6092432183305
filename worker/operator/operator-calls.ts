import { LonglineError } from "../../shared/errors.ts";
import type { Descriptor, EnrolRunner, RunnerCredential } from "../../shared/schema/descriptor.ts";
import type { AnswerOf, InputOf } from "../../shared/schema/runner-link.ts";
import type { CreateSession, SessionPage, Summary } from "../../shared/schema/session.ts";
import { digestOf, mintToken } from "../../shared/tokens.ts";
import type { IndexEntry } from "../session/index-sync.ts";
import { describeHarnesses, describeRunners } from "./harness-list.ts";
import type { Operator } from "./operator.ts";
import { place } from "./placement.ts";

export type Inventory = Pick<Descriptor, "default_harness" | "harnesses" | "runners">;

/** What the Worker and the sessions can ask of an operator. A `subject` given here is verified. */
export class OperatorCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  inventory(subject: string): Inventory {
    const operator = this.#established(subject);
    return {
      default_harness: operator.facts.get("default_harness") ?? null,
      harnesses: describeHarnesses(operator),
      runners: describeRunners(operator),
    };
  }

  async enrolRunner(subject: string, { name, known_as }: EnrolRunner): Promise<RunnerCredential> {
    const { runners, sockets } = this.#established(subject);
    const id = known_as.find((each) => runners.knows(each)) ?? crypto.randomUUID();
    const token = mintToken("runner", { subject, runner: id });
    runners.enrol(id, name, await digestOf(token));
    sockets.dismiss(id);
    return { id, token };
  }

  knowsRunner(id: string): boolean {
    return this.#operator.exists && this.#operator.runners.knows(id);
  }

  isRunnerOnline(id: string): boolean {
    return this.#operator.sockets.isOnline(id);
  }

  /** The session is in the list by the time this returns. */
  async createSession(
    subject: string,
    request: CreateSession,
    mayApprove: boolean,
  ): Promise<Summary> {
    const operator = this.#established(subject);
    const placement = await place(operator, request, mayApprove);
    const session_id = crypto.randomUUID();
    const first = { type: "session_created", session_id, ...placement } as const;
    const entry = await operator.session(session_id).create(subject, first);
    operator.index.add(entry);
    if (request.harness) operator.facts.set("default_harness", request.harness);
    return entry.summary;
  }

  listSessions(subject: string, before: number | undefined, limit: number): SessionPage {
    const operator = this.#established(subject);
    const found = operator.index.page(before, limit + 1);
    const page = found.slice(0, limit);
    return {
      items: page.map((indexed) => operator.seen(indexed)),
      next_cursor: found.length > limit ? String(page.at(-1)?.position) : null,
    };
  }

  currentSession(subject: string): string {
    const current = this.#established(subject).index.mostRecentlyUsed();
    if (current) return current.summary.session_id;
    throw new LonglineError("NotFound", "There is no assistant session. Create one first.");
  }

  /** Whether it was listed. */
  removeSession(sessionId: string): boolean {
    const { exists, index } = this.#operator;
    if (!exists || !index.find(sessionId)) return false;
    index.remove(sessionId);
    return true;
  }

  /** A session reports a change. Answers whether its runner is online. */
  updateSession(entry: IndexEntry): boolean {
    const operator = this.#operator;
    const { session_id, runner, harness, config_options } = entry.summary;
    const before = operator.exists && operator.index.find(session_id);
    if (!before) return false;
    operator.index.update(entry);
    const after = operator.index.find(session_id);
    if (after && after.epoch !== before.epoch) operator.orderStart(after);
    if (entry.summary.state === "live") operator.facts.set(`offer/${harness}`, config_options);
    return operator.sockets.isOnline(runner);
  }

  /** A session has a subscriber, and so wants word of its runner. Answers whether that is online. */
  followRunner(sessionId: string): boolean {
    const { exists, index, sockets } = this.#operator;
    const indexed = exists && index.find(sessionId);
    if (!indexed) return false;
    try {
      index.setFollowed(sessionId, true);
    } catch (error) {
      // The refusal is logged. A store that is full must still be readable, if with staler presence.
      if (!(error instanceof LonglineError)) throw error;
    }
    return sockets.isOnline(indexed.summary.runner);
  }

  checkDocument(
    runner: string,
    input: InputOf<"check_document">,
  ): Promise<AnswerOf<"check_document">> {
    return this.#operator.sockets.ask(runner, "check_document", input);
  }

  #established(subject: string): Operator {
    this.#operator.establish(subject);
    return this.#operator;
  }
}
