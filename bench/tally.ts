/** One subscriber's check of the agent's numbered lines: each must come once, whole and in order. */
export class Tally {
  received = 0;
  /** Lines that were repeated, out of order or damaged. */
  wrong = 0;
  /** Milliseconds from the agent's write to here, for each line of a paced run. */
  readonly delays = [];
  readonly ended;
  /** When the last line came. */
  lastAt = 0;
  readonly #step;
  #next = 0;
  #rest = "";
  #resolve;

  constructor(step) {
    this.#step = step;
    this.ended = new Promise((resolve) => {
      this.#resolve = resolve;
    });
  }

  get lost() {
    return this.#step.count - this.received;
  }

  take(text) {
    const { bytes = 120, perSecond } = this.#step;
    const lines = (this.#rest + text).split("\n");
    this.#rest = lines.pop();
    for (const line of lines) {
      const n = Number.parseInt(line, 10);
      if (n >= this.#next && line.length === bytes - 1)
        [this.#next, this.received] = [n + 1, this.received + 1];
      else this.wrong += 1;
      if (perSecond)
        this.delays.push(Number(process.hrtime.bigint() - BigInt(line.split(" ")[1])) / 1e6);
    }
    this.lastAt = performance.now();
  }

  /** Takes events in Longline's shape, which the bridge gives the peers too. */
  takeEvents(events) {
    for (const { type, text, name } of events) {
      if (type === "delta") this.take(text);
      else if (type === "tool_call") this.take(name);
      else if (type === "turn_completed" || type === "turn_failed") this.end();
    }
  }

  end() {
    this.#resolve();
  }
}

export const sum = (tallies, field) => tallies.reduce((total, tally) => total + tally[field], 0);

/** Has a design's agent take a step while subscribers watch. The agent has been started beforehand. */
export async function watchedRun(design, subscribers, step) {
  const session = await design.open();
  try {
    const tallies = Array.from({ length: subscribers }, () => new Tally(step));
    await Promise.all(tallies.map((tally) => session.follow(tally)));
    const start = performance.now();
    await session.prompt(step);
    await Promise.all(tallies.map(({ ended }) => ended));
    return { tallies, ms: Math.max(...tallies.map(({ lastAt }) => lastAt)) - start };
  } finally {
    await session.close();
  }
}
