import { SessionCalls } from "./session-calls.ts";
import type { SessionSlot } from "./session-slot.ts";

/** A session's calls, in which no runner starts or ends an epoch whose keeper is linked. */
export class GuardedCalls extends SessionCalls {
  readonly #slot: SessionSlot;

  constructor(slot: SessionSlot) {
    super(slot);
    this.#slot = slot;
  }

  override claim(epoch: number, digest: string): boolean {
    if (!this.#isLinked(epoch)) return super.claim(epoch, digest);
    if (this.#slot.require().facts.get("keeper")?.digest !== digest) this.#noteDisowned(epoch);
    return false;
  }

  override decline(epoch: number, message: string): void {
    if (this.#isLinked(epoch)) this.#noteDisowned(epoch);
    else super.decline(epoch, message);
  }

  #isLinked(epoch: number): boolean {
    const session = this.#slot.find();
    return session?.state.epoch?.number === epoch && session.keeper.linked;
  }

  #noteDisowned(epoch: number): void {
    const session = this.#slot.require();
    session.dispute.noteDisowned(epoch);
    session.changed();
  }
}
