import { PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { deferred } from "../../runner/system/deferred.ts";
import { Timer } from "../../shared/clock.ts";
import { MAX_TEXT_LENGTH } from "../../shared/limits.ts";

const OPTIONS = [
  { optionId: "yes", name: "Allow", kind: "allow_once" },
  { optionId: "no", name: "Deny", kind: "reject_once" },
];
const sessionId = "simulated";
const LONGEST_GAP_MS = 120;
/** Between an agent's end and the word that nothing of it is left. */
const LONGEST_EXIT_MS = 200;

/** A prompt that makes the agent take these actions, padded to any length. */
export const promptFor = (actions, padding) => `${actions.join(" ")}\n${"p".repeat(padding)}`;

/** ACP does not tell an agent which turn it is running, so the prompt's last line does. */
export const withTurnId = (prompt, turnId) => `${prompt}\n${turnId}`;

/**
 * One epoch's agent, in place of its process: lines of ACP in and out. It obeys every message that
 * it is sent, repeated or not, and notes each in `world.runs`.
 */
export class ModelAgent {
  alive = true;
  readonly stderrTail = "";
  readonly #exit = deferred();
  readonly ended = this.#exit.promise;
  readonly #world;
  readonly #clock;
  readonly #epoch;
  readonly #loadable;
  readonly #hasRoom;
  readonly #timer;
  readonly #asked = new Map();
  #receive = null;
  /** The latest prompt, and while that is open, the id of its request. */
  #run = null;
  #promptId = null;
  #actions = [];
  #waitingFor = null;

  constructor(world, clock, epoch, loadable, hasRoom) {
    this.#world = world;
    this.#clock = clock;
    this.#epoch = epoch;
    this.#loadable = loadable;
    this.#hasRoom = hasRoom;
    this.#timer = new Timer({ after: (ms, run) => clock.after(ms, () => this.alive && run()) });
  }

  get speaking() {
    return this.#timer.pending;
  }

  async read(receive) {
    this.#receive = receive;
  }

  /** What is written to a dead agent is still noted, since its keeper believes it was sent. */
  write(line) {
    const { id, method, params, result } = JSON.parse(line);
    if (method === "initialize") this.#initialize(id);
    else if (method === "session/new" || method === "session/load") this.#open(id);
    else if (method === "session/prompt") this.#begin(id, params.prompt[0].text);
    else if (method === "session/cancel") this.#cancel();
    else if (this.#asked.has(id) && result) this.#decide(id, result.outcome.optionId ?? null);
    else this.noise(line);
  }

  noise(line) {
    this.#world.defects.push(new Error(`Epoch ${this.#epoch} had no use for this line: ${line}`));
  }

  noteDescendants() {
    return [];
  }

  kill() {
    this.alive = false;
    this.#exit.resolve("was killed");
  }

  stop() {
    this.kill();
    const ms = this.#world.dice.between(0, LONGEST_EXIT_MS);
    return new Promise((resolve) => this.#clock.after(ms, resolve));
  }

  #send(frame) {
    this.#receive({ text: JSON.stringify({ jsonrpc: "2.0", ...frame }), cut: false });
  }

  #initialize(id) {
    const agentCapabilities = { loadSession: this.#loadable };
    const result = { protocolVersion: PROTOCOL_VERSION, agentCapabilities };
    this.#timer.set(0, () => this.#send({ id, result }));
  }

  #open(id) {
    const { dice } = this.#world;
    const ms = dice.chance(0.2) ? 3000 : dice.between(0, 100);
    this.#timer.set(ms, () => this.#send({ id, result: { sessionId } }));
  }

  #begin(id, prompt) {
    const lines = prompt.split("\n");
    const noted = { said: "", cancels: 0, answers: [], ended: null };
    const overlaps = this.#promptId !== null;
    this.#run = { turn_id: lines.at(-1), prompt, epoch: this.#epoch, overlaps, ...noted };
    this.#promptId = id;
    this.#world.runs.push(this.#run);
    this.#actions = lines[0].split(" ");
    this.#goOn();
  }

  #cancel() {
    this.#run.cancels += 1;
    if (this.#promptId === null) return;
    this.#actions = [];
    if (this.#waitingFor === null) this.#goOn();
  }

  #decide(call_id, option_id) {
    this.#asked.get(call_id).answers.push({ call_id, option_id });
    if (this.#waitingFor !== call_id) return;
    this.#waitingFor = null;
    this.#goOn();
  }

  #goOn() {
    this.#timer.set(this.#world.dice.between(0, LONGEST_GAP_MS), () => {
      if (this.#hasRoom()) this.#act(this.#actions.shift());
      else this.#goOn();
    });
  }

  #act(action) {
    const run = this.#run;
    if (action === undefined) {
      run.ended = run.cancels > 0 ? "cancelled" : "end_turn";
      this.#send({ id: this.#promptId, result: { stopReason: run.ended } });
      this.#promptId = null;
    } else if (action === "ask") {
      const id = crypto.randomUUID();
      const params = { sessionId, toolCall: { toolCallId: id }, options: OPTIONS };
      this.#asked.set(id, run);
      this.#waitingFor = id;
      this.#send({ id, method: "session/request_permission", params });
    } else if (action !== "hang") {
      const [chunks, length] = action === "say" ? [1, 0] : [Number(action), MAX_TEXT_LENGTH];
      for (let n = 0; n < chunks; n += 1) this.#say(`${run.said.length} `.padEnd(length, "."));
      this.#goOn();
    }
  }

  #say(text) {
    this.#run.said += text;
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
    this.#send({ method: "session/update", params: { sessionId, update } });
  }
}
