import { setTimeout as sleep } from "node:timers/promises";
import { LonglineError, UnreachableError } from "../../runner/node-client.ts";
import { Follower, isTurnEnd, script } from "../support/follower.ts";
import { HEARTBEAT_MS } from "./rig.ts";

/** Turns sent and not yet seen to end. More than one, so that there is a queue. */
const MOST_OUTSTANDING = 3;
/** A call over a connection that discards gets no answer. After this long it is made again. */
const PATIENCE_MS = 1500;

/** Somebody using one session through the viewers' proxy, who keeps note of what was accepted. */
export class Person {
  /** Turn ids that the server accepted. */
  readonly prompts = new Set();
  readonly cancels = new Set();
  /** The option accepted for each permission id. */
  readonly answers = new Map();
  /** Refusals that no fault excuses. */
  readonly refusals = [];
  /** One through the proxy, and one straight to the server. */
  readonly followers;
  readonly harness;
  readonly id;
  readonly #client;
  readonly #dice;
  readonly #ended = new Set();
  readonly #calls = new Set();
  #prompting = true;
  #present = true;

  constructor(rig, { session_id, harness }, dice) {
    this.id = session_id;
    this.harness = harness;
    this.#client = rig.client;
    this.#dice = dice;
    const heartbeatMs = HEARTBEAT_MS;
    const proxied = new Follower(rig.client, session_id, {
      heartbeatMs,
      onEvents: (events) => {
        proxied.events.push(...events);
        for (const event of events) this.#react(event);
      },
    });
    this.followers = [proxied, new Follower(rig.stack.client, session_id, { heartbeatMs })];
    this.#begin(() => this.#keepPrompting());
  }

  /** Whether every call has been answered, and every turn seen to end. */
  get done() {
    return this.#calls.size === 0 && this.#outstanding === 0;
  }

  stopPrompting() {
    this.#prompting = false;
  }

  leave() {
    this.#prompting = false;
    this.#present = false;
    for (const { subscription } of this.followers) subscription.close();
  }

  get #outstanding() {
    return [...this.prompts].filter((id) => !this.#ended.has(id)).length;
  }

  async #keepPrompting() {
    const dice = this.#dice;
    while (this.#prompting) {
      // Now and then the person is away for long enough that the agent is stopped as idle.
      await sleep(dice.chance(0.01) ? 4000 : dice.between(10, 150));
      if (this.#outstanding < MOST_OUTSTANDING) await this.#prompt();
    }
  }

  async #prompt() {
    const dice = this.#dice;
    const turn_id = crypto.randomUUID();
    // Such a turn ends only if its cancel arrives.
    const hangs = dice.chance(0.05);
    const text = script({ id: turn_id }, ...this.#work(turn_id), ...(hangs ? [{ hang: 1 }] : []));
    const turn = { turn_id, text, when_busy: dice.chance(0.05) ? "interrupt" : "queue" };
    const send = () => this.#insist(() => this.#client.prompt(this.id, turn));
    if (!(await send())) return;
    this.prompts.add(turn_id);
    if (dice.chance(0.1)) this.#begin(send, dice.between(0, 2000));
    if (hangs || dice.chance(0.04)) this.#begin(() => this.#cancel(turn_id), dice.between(0, 3000));
  }

  /** Numbered chunks, with questions between them. */
  #work(turnId) {
    const dice = this.#dice;
    const steps = dice.chance(0.01) ? [{ stubbornGrandchild: {} }] : [];
    for (let part = dice.between(1, 3), from = 0; part > 0; part -= 1) {
      const burst = dice.chance(0.15);
      const to = from + (burst ? dice.between(50, 200) : dice.between(3, 50));
      steps.push({ count: { from, to, gapMs: burst ? 0 : 15 } });
      if (dice.chance(0.25)) steps.push({ ask: { id: `${turnId}/${part}` } });
      from = to;
    }
    return steps;
  }

  async #cancel(turnId) {
    if (await this.#insist(() => this.#client.cancel(this.id, turnId))) this.cancels.add(turnId);
  }

  #react(event) {
    if (isTurnEnd(event)) this.#ended.add(event.turn_id);
    if (event.type !== "permission_asked") return;
    const option = this.#dice.pick(["once", "always", "no"]);
    const answer = () => this.#client.answer(this.id, event.permission_id, option);
    const decide = async () => {
      if (await this.#insist(answer, "AlreadyDecided")) {
        this.answers.set(event.permission_id, option);
      }
    };
    this.#begin(decide, this.#dice.between(0, 200));
  }

  #begin(action, delayMs = 0) {
    const call = sleep(delayMs)
      .then(action)
      .catch((error) => this.refusals.push(error.stack))
      .finally(() => this.#calls.delete(call));
    this.#calls.add(call);
  }

  /** Makes a call until the server answers. Returns whether it was accepted. */
  async #insist(call, fairRefusal?) {
    while (this.#present) {
      try {
        if (await Promise.race([call(), sleep(PATIENCE_MS)])) return true;
      } catch (error) {
        if (error instanceof LonglineError && error.type === fairRefusal) return false;
        if (!(error instanceof UnreachableError) && error.type !== "Unavailable") throw error;
      }
    }
    return false;
  }
}
