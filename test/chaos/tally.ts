const PROBLEMS = {
  lost: "lost events",
  repeated: "repeated events",
  reordered: "reordered events",
  run_twice: "prompts run twice",
  stuck: "stuck turns",
  failed_unharmed: "turns failed with no kill of their own",
  stray: "stray processes",
  unsettled: "epochs left unsettled",
  error: "crashes and unexpected refusals",
};

const WORK = {
  sessions: "sessions",
  agent_starts: "agents started",
  turn_completed: "turns completed",
  turn_cancelled: "turns cancelled",
  turn_failed: "turns failed",
  approvals: "approvals",
  events: "events",
  chunks: "chunks delivered",
  chunks_unsent: "chunks that a killed process had not handed over",
};

/** A run in which one of these never happened has shown nothing. */
const REQUIRED_WORK = ["turn_completed", "approvals", "chunks"];
const EXAMPLES_SHOWN = 5;

/** What a run got done, and what went wrong in it. */
export class Tally {
  readonly #problems = Object.fromEntries(Object.keys(PROBLEMS).map((name) => [name, []]));
  readonly #work = Object.fromEntries(Object.keys(WORK).map((name) => [name, 0]));

  problem(name, description) {
    this.#problems[name].push(description);
  }

  work(name, amount = 1) {
    if (name) this.#work[name] += amount;
  }

  get clean() {
    return Object.values(this.#problems).every((found) => found.length === 0);
  }

  get passed() {
    return this.clean && REQUIRED_WORK.every((name) => this.#work[name] > 0);
  }

  report(faultCounts) {
    const row = (count, label) => `${count.toLocaleString("en").padStart(9)}  ${label}`;
    return [
      "Faults",
      ...Object.entries(faultCounts).map(([kind, count]) => row(count, kind)),
      "Work",
      ...Object.entries(WORK).map(([name, label]) => row(this.#work[name], label)),
      "Must be zero",
      ...Object.entries(PROBLEMS).flatMap(([name, label]) => [
        row(this.#problems[name].length, label),
        ...this.#problems[name].slice(0, EXAMPLES_SHOWN).map((it) => `${" ".repeat(13)}${it}`),
      ]),
    ].join("\n");
  }
}
