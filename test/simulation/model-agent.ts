import { Timer } from "../../shared/clock.ts";
import { MAX_TEXT_LENGTH } from "../../shared/limits.ts";

const OPTIONS = [
  { option_id: "yes", name: "Allow", kind: "allow_once" },
  { option_id: "no", name: "Deny", kind: "reject_once" },
];
const LONGEST_GAP_MS = 120;

/** A prompt that makes the agent take these actions, padded to any length. */
export const promptFor = (actions, padding) => `${actions.join(" ")}\n${"p".repeat(padding)}`;

/**
 * One epoch's agent, as its keeper's link sees it: orders in, spool entries out. It obeys every
 * order it is given, repeated or not, and notes each in `world.runs`.
 */
export class ModelAgent {
  readonly #world;
  readonly #epoch;
  readonly #keeper;
  readonly #timer;
  readonly #asked = new Map();
  #run = null;
  #actions = [];
  #waitingFor = null;

  constructor(world, epoch, keeper) {
    this.#world = world;
    this.#epoch = epoch;
    this.#keeper = keeper;
    this.#timer = new Timer(world.clock);
  }

  get idle() {
    return this.#run === null;
  }

  get speaking() {
    return this.#timer.pending;
  }

  open(loadable, setup) {
    const { dice } = this.#world;
    this.#timer.set(dice.chance(0.2) ? 3000 : dice.between(0, 100), () =>
      this.#keeper.report({
        type: "session_opened",
        acp_session_ref: "simulated",
        load_session: loadable,
        resumed: setup.resume !== null,
      }),
    );
  }

  obey(order) {
    if (order.type === "prompt") this.#begin(order);
    else if (order.type === "cancel") this.#cancel(order.turn_id);
    else this.#decide(order);
  }

  halt() {
    this.#timer.clear();
  }

  #begin({ turn_id, prompt }) {
    const overlaps = !this.idle;
    const noted = { said: "", cancels: 0, answers: [], ended: null };
    this.#run = { turn_id, prompt, epoch: this.#epoch, overlaps, ...noted };
    this.#world.runs.push(this.#run);
    this.#actions = prompt.split("\n")[0].split(" ");
    this.#keeper.report({ type: "turn_started", turn_id, prompt: prompt.slice(0, 100) });
    this.#goOn();
  }

  #cancel(turnId) {
    const run = this.#world.runs.find((it) => it.turn_id === turnId && it.epoch === this.#epoch);
    if (run) run.cancels += 1;
    if (run !== this.#run) return;
    this.#actions = [];
    if (this.#waitingFor === null) this.#goOn();
  }

  #decide({ permission_id, option_id }) {
    const run = this.#asked.get(permission_id);
    if (!run) throw new Error(`Epoch ${this.#epoch} was given an answer that it never asked for.`);
    run.answers.push({ permission_id, option_id });
    if (this.#waitingFor !== permission_id) return;
    this.#waitingFor = null;
    this.#goOn();
  }

  #goOn() {
    this.#timer.set(this.#world.dice.between(0, LONGEST_GAP_MS), () => {
      if (this.#keeper.hasRoom()) this.#act(this.#actions.shift());
      else this.#goOn();
    });
  }

  #act(action) {
    const run = this.#run;
    const { turn_id } = run;
    if (action === undefined) {
      run.ended = run.cancels > 0 ? "cancelled" : "end_turn";
      this.#run = null;
      this.#keeper.report({ type: "turn_completed", turn_id, stop_reason: run.ended });
    } else if (action === "ask") {
      const permission_id = crypto.randomUUID();
      const question = { permission_id, tool_call: { call_id: "call" }, options: OPTIONS };
      this.#asked.set(permission_id, run);
      this.#waitingFor = permission_id;
      this.#keeper.report({ type: "permission_asked", turn_id, ...question });
    } else if (action !== "hang") {
      const [chunks, length] = action === "say" ? [1, 0] : [Number(action), MAX_TEXT_LENGTH];
      for (let n = 0; n < chunks; n += 1) this.#say(`${run.said.length} `.padEnd(length, "."));
      this.#goOn();
    }
  }

  #say(text) {
    this.#run.said += text;
    this.#keeper.report({ type: "delta", turn_id: this.#run.turn_id, text });
  }
}
