import { Subscription } from "../../shared/client/subscription.ts";
import { LonglineError } from "../../shared/errors.ts";
import { remote } from "../../worker/platform/rpc.ts";
import { HEARTBEAT_MS } from "./keeper-process.ts";
import { withTurnId } from "./model-agent.ts";
import { RuntimeFailure } from "./object-runtime.ts";
import { SESSION_ID } from "./server.ts";

/** The refusals that a well-formed call can meet. */
const FAIR_REFUSALS = ["Busy", "Ended", "AlreadyDecided", "Store", "RunnerOffline"];

/** The session's operator: what they sent, what they were told of it, and what they saw. */
export class Person {
  /** `mayBeStored` counts the attempts that were not refused. */
  readonly turns = [];
  /** Turn ids whose cancel was accepted. */
  readonly cancels = new Set();
  /** `{ permission_id, option_id }` for each accepted answer. */
  readonly answers = [];
  /** Each has the cursor it began `after`, and the `events` it has been given. */
  readonly subscribers = [];
  readonly #world;
  readonly #session;

  constructor(world) {
    this.#world = world;
    this.#session = remote(() => world.server.session);
  }

  prompt(prompt, when_busy) {
    const turn_id = crypto.randomUUID();
    const text = withTurnId(prompt, turn_id);
    const request = { turn_id, text, when_busy, context: null, command: null };
    this.turns.push({ request, accepted: false, mayBeStored: 0 });
    this.send(this.turns.at(-1));
  }

  send(turn) {
    turn.mayBeStored += 1;
    this.#call(this.#session.prompt(turn.request), {
      accepted: () => {
        if (turn.accepted) this.#world.saw("repeated prompt");
        turn.accepted = true;
      },
      refused: () => {
        turn.mayBeStored -= 1;
      },
    });
  }

  cancel(turnId) {
    this.#call(this.#session.cancel(turnId), { accepted: (id) => id && this.cancels.add(id) });
  }

  answer(permission_id, option_id) {
    this.#call(
      this.#session.answer({
        type: "permission_decided",
        permission_id,
        option_id,
        by: "operator",
      }),
      {
        accepted: () => this.answers.push({ permission_id, option_id }),
      },
    );
  }

  control(action) {
    this.#call(this.#session.control(action), {});
  }

  /** The SDK's own subscription, over the simulated network. */
  subscribe(after) {
    const { network, server, defects } = this.#world;
    const transport = {
      socket: (_, query, events) =>
        network.dial(
          "subscriber",
          server.session,
          { role: "subscriber", pass: null, root: null, level: "operator", ...query },
          events,
        ),
      call: () => Promise.reject(new RuntimeFailure("There is no HTTP here.")),
    };
    const events = [];
    const subscription = new Subscription(transport, SESSION_ID, {
      after,
      heartbeatMs: HEARTBEAT_MS,
      onEvents: (more) => events.push(...more),
      onError: (error) => defects.push(error),
    });
    this.subscribers.push({ after: after ?? -1, events, subscription, checked: 0, open: true });
  }

  unsubscribe() {
    const subscriber = this.subscribers.find(({ open }) => open);
    if (!subscriber) return;
    subscriber.open = false;
    subscriber.subscription.close();
  }

  /** A call that fails in the runtime may or may not have taken effect. */
  #call(call, { accepted, refused }) {
    call.then(accepted, (error) => {
      if (error instanceof LonglineError && FAIR_REFUSALS.includes(error.type)) refused?.();
      else if (!(error instanceof RuntimeFailure)) this.#world.defects.push(error);
    });
  }
}
