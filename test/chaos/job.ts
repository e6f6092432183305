import { OPERATIONS } from "./operations.ts";
import { RepeatedRequest } from "./request.ts";

/** How often the person walks away from a request that failed, and does not repeat it. */
const GIVES_UP = 0.2;
/** In the title of every session that an operation makes, so that one search finds them all. */
export const MADE = "made";

class NotPrepared extends Error {}

/** What one round's operations asked for, and what they were told. */
export class Ledger {
  /** One `{ type, kind, serial, name, answer | refusal | unknown }` for each thing asked for. */
  readonly things = [];
  /** The `{ session, word, answer | refusal | unknown }` of each delete, by session id. */
  readonly deletes = new Map();
  /** Those not yet answered, with their operations' kinds. */
  readonly open = new Map();
  #serial = 0;

  serial() {
    return ++this.#serial;
  }
}

/** One operation, from its preparation to its last answer. */
export class Job {
  readonly kind;
  readonly dice;
  readonly ledger;
  readonly originals;
  readonly #round;
  #prepared = false;
  #faultsBefore = Infinity;
  /** The faults that had begun, since its cue, when one of its requests failed. */
  readonly #cutBy = [];

  constructor(kind, round, dice) {
    this.kind = kind;
    this.dice = dice;
    this.ledger = round.ledger;
    this.originals = round.originals;
    this.#round = round;
  }

  /** It waits for `cue` once it is prepared. Resolves with the time taken, unless a fault began meanwhile. */
  async run(cue) {
    const { faults, tally } = this.#round;
    try {
      const act = await OPERATIONS[this.kind](this);
      this.#prepared = true;
      await cue();
      const began = performance.now();
      this.#faultsBefore = faults.total;
      await act();
      tally.operation(this.kind, this.#cutBy);
      return this.#faultsSinceCue.length > 0 ? null : performance.now() - began;
    } catch (error) {
      if (!(error instanceof NotPrepared)) tally.problem("error", error.stack);
      return null;
    }
  }

  /** `fair` names refusals that are true answers; `fairAfterKill`, those that a killed agent explains. */
  async make(type, send, { fair = [], fairAfterKill = [] } = {}) {
    const { kills } = this.#round.faults;
    const [serial, killsBefore] = [this.ledger.serial(), kills.length];
    const thing = { type, kind: this.kind, serial, name: `${MADE} ${serial}` };
    const { outcome } = await this.#send((client, options) => send(client, options, thing));
    this.ledger.things.push({ ...thing, ...outcome });
    this.#judge(outcome, [...fair, ...(kills.length > killsBefore ? fairAfterKill : [])]);
    if (!outcome.answer && !this.#prepared) throw new NotPrepared();
    return outcome.answer;
  }

  async delete(session, word?) {
    const { session_id } = session;
    const call = (client) => client.delete(session_id, { worktree: word });
    const { outcome, request } = await this.#send(call);
    // A try whose answer was lost may have deleted it.
    const done = "answer" in outcome || (outcome.refusal?.type === "NotFound" && request.failures);
    const told = done ? { answer: "deleted" } : outcome;
    this.ledger.deletes.set(session_id, { session, word, ...told });
    this.#judge(told, []);
  }

  /** A request that only sets the scene. Any answer but a 500 will do. */
  async sendOnce(call) {
    await this.#watch(new RepeatedRequest(this.#round.rig, { givesUp: true }), call);
  }

  get #faultsSinceCue() {
    return this.#round.faults.history.slice(this.#faultsBefore).map(({ kind }) => kind);
  }

  async #send(call) {
    const givesUp = this.#prepared && this.dice.chance(GIVES_UP);
    const request = new RepeatedRequest(this.#round.rig, {
      givesUp,
      onCut: () => this.#cutBy.push(...this.#faultsSinceCue),
    });
    const outcome = await this.#watch(request, call);
    if (outcome.unknown) this.#round.tally.work("given_up");
    return { outcome, request };
  }

  async #watch(request, call) {
    this.ledger.open.set(request, this.kind);
    try {
      return await request.send(call);
    } finally {
      this.ledger.open.delete(request);
      for (const body of new Set(request.serverErrors))
        this.#round.tally.problem("false_answer", `${this.kind}: 500 ${body}`);
    }
  }

  #judge({ refusal }, fair) {
    if (!refusal || fair.includes(refusal.type)) return;
    this.#round.tally.problem("error", `${this.kind}: ${refusal.type}: ${refusal.message}`);
  }
}
