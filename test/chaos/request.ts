import { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import fetch from "node-fetch";
import { Client, LonglineError, UnreachableError } from "../../runner/node-client.ts";
import { OWNER_TOKEN } from "../support/stack.ts";
import { TRY_HEADER } from "./rig.ts";

/** A connection that discards never answers. It is longer than a suspension, and grows with each wait. */
const PATIENCE_MS = 4000;
const REPEAT_DELAY_MS = 250;
const TRY_AGAIN = ["Unavailable", "RunnerOffline"];

/**
 * One SDK call through the viewers' proxy, repeated with one idempotency key until it is answered.
 * It watches below the SDK, whose own repeats would hide a lost answer or a 500.
 */
export class RepeatedRequest {
  /** Tries that may have taken effect without saying so. */
  failures = 0;
  /** The body of each 500. */
  readonly serverErrors = [];
  lastFailure = null;
  readonly #rig;
  readonly #onCut;
  readonly #givesUp;
  readonly #agent = new Agent({ keepAlive: true, timeout: 2000 });
  #patienceMs = PATIENCE_MS;
  #stopped = false;
  #onStop = null;

  /**
   * One that `givesUp` is not repeated, so the server alone must finish or undo it. `onCut` is
   * called when a try that reached the server fails.
   */
  constructor(rig, { givesUp, onCut = () => undefined }) {
    this.#rig = rig;
    this.#onCut = onCut;
    this.#givesUp = givesUp;
  }

  /** Resolves with `{ answer }`, `{ refusal }`, or `{ unknown: true }` if it was given up. */
  send(call) {
    const stopped = new Promise((resolve) => {
      this.#onStop = () => resolve({ unknown: true });
    });
    return Promise.race([this.#repeat(call), stopped]);
  }

  stop() {
    this.#stopped = true;
    this.#onStop();
  }

  async #repeat(call) {
    const network = { fetch: (url, init) => this.#fetch(url, init) };
    const client = new Client({ url: this.#rig.proxies.viewers.url, token: OWNER_TOKEN, network });
    const options = { idempotencyKey: crypto.randomUUID() };
    for (; !this.#stopped; await sleep(REPEAT_DELAY_MS)) {
      try {
        return { answer: await call(client, options) };
      } catch (error) {
        if (error instanceof UnreachableError) continue;
        if (!(error instanceof LonglineError)) throw error;
        if (error.status !== 500 && !TRY_AGAIN.includes(error.type)) return { refusal: error };
      }
    }
    return { unknown: true };
  }

  async #fetch(url, init) {
    if (this.#stopped) throw new Error("The request was given up.");
    const id = crypto.randomUUID();
    const signal = AbortSignal.timeout(this.#patienceMs);
    const headers = { ...init.headers, [TRY_HEADER]: id };
    const failed = (how) => {
      this.failures += 1;
      this.lastFailure = how;
      if (this.#rig.tries.get(id).delivered) this.#onCut();
      if (this.#givesUp) this.stop();
    };
    this.#rig.tries.set(id, { delivered: false });
    try {
      const response = await fetch(url, { ...init, headers, signal, agent: this.#agent });
      const { ok, status } = response;
      const body = await response.arrayBuffer();
      if (status === 500) this.serverErrors.push(Buffer.from(body).toString());
      if (status >= 500) failed(Buffer.from(body).toString());
      return { ok, status, arrayBuffer: async () => body };
    } catch (error) {
      if (signal.aborted) this.#patienceMs += PATIENCE_MS;
      failed(error.message);
      throw error;
    } finally {
      this.#rig.tries.delete(id);
    }
  }
}
