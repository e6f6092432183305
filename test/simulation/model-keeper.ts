import { DiskSpool } from "../../runner/spool/disk-spool.ts";
import { SessionLink } from "../../runner/spool/session-link.ts";
import { Timer } from "../../shared/clock.ts";
import { ModelAgent } from "./model-agent.ts";

export const HEARTBEAT_MS = 2000;
/** Between an agent's end and the word that nothing of it is left. */
const LONGEST_EXIT_MS = 200;

/** The real link and the real spool around a model agent. Without an agent, a runner's salvage. */
export class ModelKeeper {
  running = true;
  readonly #world;
  readonly #spool;
  readonly #link;
  readonly #exitTimer;
  #agent = null;

  constructor(world, { epoch, folder, digest }, { salvage, loadable, onFenced }) {
    const { clock, network, server } = world;
    this.#world = world;
    this.#exitTimer = new Timer(clock);
    this.#spool = new DiskSpool(folder);
    const keeper = {
      onSetup: (setup) => this.#agent?.open(loadable, setup),
      onOrders: (orders) => {
        for (const order of orders) {
          if (order.type === "stop") this.endAgent("stopped");
          else this.#agent?.obey(order);
        }
      },
    };
    this.#link = new SessionLink({
      spool: this.#spool,
      dial: (events) => network.dial("keeper", server.session, { role: "keeper", digest }, events),
      heartbeatMs: HEARTBEAT_MS,
      clock,
      keeper: salvage ? null : keeper,
      onFenced: () => {
        if (this.#agent) world.saw("fenced agent");
        this.kill();
        onFenced();
      },
    });
    if (!salvage) this.#agent = new ModelAgent(world, epoch, this);
  }

  get hasAgent() {
    return this.#agent !== null;
  }

  /** Whether its agent has more to say. */
  get busy() {
    return this.#agent?.speaking ?? false;
  }

  /** Whether it holds output that the disk refused. */
  get overflowing() {
    return this.#spool.diskError !== null;
  }

  report(entry) {
    this.#link.report([entry]);
    if (this.overflowing) this.#world.saw("output held in memory");
  }

  hasRoom() {
    this.#spool.flush();
    return !this.overflowing;
  }

  askToStop() {
    if (this.#agent?.idle) this.#link.askToStop("Idle.");
  }

  endAgent(cause) {
    if (!this.#agent) return;
    this.#dropAgent();
    this.#exitTimer.set(this.#world.dice.between(0, LONGEST_EXIT_MS), () =>
      this.report({ type: "exit", cause, message: "The agent is gone." }),
    );
  }

  kill() {
    if (!this.running) return;
    this.running = false;
    this.#dropAgent();
    this.#exitTimer.clear();
    this.#link.stop();
    this.#spool.close();
  }

  #dropAgent() {
    this.#agent?.halt();
    this.#agent = null;
  }
}
