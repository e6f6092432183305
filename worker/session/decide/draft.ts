import type { EventBody, SessionEvent } from "../../../shared/schema/events.ts";
import type { SessionState } from "../../../shared/session/session-state.ts";
import { foldState } from "../../../shared/session/state-fold.ts";

/**
 * Events that are decided but not yet stored, and the state they would lead to. The functions in
 * this folder take a draft and add to it or throw a refusal. They touch nothing else.
 */
export class Draft {
  readonly events: SessionEvent[] = [];
  readonly #at: string;
  #state: SessionState;

  constructor(state: SessionState, at: string) {
    this.#state = state;
    this.#at = at;
  }

  get state(): SessionState {
    return this.#state;
  }

  add(body: EventBody): void {
    const event = { index: this.#state.head + 1, at: this.#at, ...body };
    this.events.push(event);
    this.#state = foldState(this.#state, event);
  }

  warn(code: string, message: string): void {
    const turn_id = this.#state.turn?.turn_id ?? null;
    this.add({ type: "notice", turn_id, level: "warning", code, message });
  }
}
