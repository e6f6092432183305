import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import findProgram from "which";
import { withDescendants } from "../../runner/system/descendants.ts";
import { signal } from "../../runner/system/processes.ts";
import { HEARTBEAT_MS } from "./rig.ts";

const WEIGHTS = {
  "kill server": 1,
  // A kill at random all but never falls between a send and its write. This one always does.
  "kill server at its next write": findProgram.sync("prlimit", { nothrow: true }) ? 2 : 0,
  "kill runner": 3,
  "kill keeper": 2,
  "kill agent": 2,
  "kill machine": 1,
  "suspend server": 2,
  "suspend runner": 2,
  "suspend keeper": 3,
  "suspend agent": 2,
  "cut traffic": 6,
  "refuse traffic": 2,
  "discard traffic": 4,
};

/** Most outages are brief, so that work goes on. Some outlast the three heartbeats that either end waits. */
const LONGEST_OUTAGE_MS = 5 * HEARTBEAT_MS;
const LONGEST_RESTART_DELAY_MS = 500;

/** Does harm to a rig's own processes and proxies. Faults overlap, and each undoes itself. */
export class Faults {
  /** Those that found their target, by kind. */
  readonly counts = Object.fromEntries(Object.keys(WEIGHTS).map((kind) => [kind, 0]));
  /** One `{ session_id, epoch, victim }` for each keeper or agent that was killed. */
  readonly kills = [];
  /** Each time that the server or the runner exited by itself, with what it printed. */
  readonly crashes = [];
  readonly #rig;
  readonly #dice;
  /** The faults in progress, by target. */
  readonly #active = new Map();
  #failure = null;
  #stopped = false;

  constructor(rig, dice) {
    this.#rig = rig;
    this.#dice = dice;
  }

  get total() {
    return Object.values(this.counts).reduce((sum, count) => sum + count);
  }

  /** Begins one fault. False if its target is absent, or still suffering another. */
  strike() {
    if (this.#failure) throw this.#failure;
    if (this.#stopped) throw new Error("The run has been stopped.");
    const kind = this.#dice.weighted(WEIGHTS);
    const [action, target] = kind.split(" ");
    const roll = { which: this.#dice.fraction(), length: this.#dice.fraction() ** 3 };
    let struck;
    if (kind === "kill server at its next write") struck = this.#killServerAtWrite();
    else if (target === "traffic") struck = this.#disturb(action, roll);
    else if (action === "suspend") struck = this.#suspend(target, roll);
    else struck = this.#kill(target, roll);
    if (struck) this.counts[kind] += 1;
    return struck;
  }

  /** Waits until every fault has been undone. */
  async over() {
    await Promise.all(this.#active.values());
    if (this.#failure) throw this.#failure;
  }

  /** Allows no more, and waits for those in progress: one may be about to start a process. */
  async stop() {
    this.#stopped = true;
    await Promise.all(this.#active.values());
    this.#noteCrash("server");
    this.#noteCrash("runner");
  }

  #disturb(action, { which, length }) {
    const name = which < 0.7 ? "machine" : "viewers";
    const proxy = this.#rig.proxies[name];
    return this.#during(name, async () => {
      if (action !== "discard") proxy.cut();
      if (action === "cut") return;
      proxy.mode = action;
      await sleep(length * LONGEST_OUTAGE_MS);
      proxy.mode = "pass";
    });
  }

  #suspend(target, { which, length }) {
    const rig = this.#rig;
    const whole = { server: () => rig.server(), runner: () => [rig.runner()] }[target];
    const ids = (whole?.() ?? [this.#choose(target, which)]).filter(Boolean);
    if (ids.length === 0) return false;
    return this.#during(whole ? target : ids[0].pid, async () => {
      for (const id of ids) signal(id, "SIGSTOP");
      await sleep(length * LONGEST_OUTAGE_MS);
      for (const id of ids) signal(id, "SIGCONT");
    });
  }

  #kill(target, { which, length }) {
    const rig = this.#rig;
    const downtime = () => sleep(length * LONGEST_RESTART_DELAY_MS);
    if (target === "server") {
      return this.#during("server", async () => {
        this.#noteCrash("server");
        await rig.stack.killServer();
        await downtime();
        await rig.stack.startServer();
      });
    }
    if (target === "runner" || target === "machine") {
      return this.#during("runner", async () => {
        this.#noteCrash("runner");
        const killed = rig.stack.runner.kill();
        if (target === "machine") this.#killKeepersAndAgents();
        await killed;
        await downtime();
        await rig.restartRunner();
      });
    }
    const victim = this.#choose(target, which);
    if (!victim) return false;
    this.kills.push({ ...victim.order, victim: target });
    signal(victim, "SIGKILL");
    return true;
  }

  /** A process that may not write to files gets SIGXFSZ when it tries. */
  #killServerAtWrite() {
    const { stack } = this.#rig;
    return this.#during("server", async () => {
      this.#noteCrash("server");
      const [, ...workerd] = this.#rig.server();
      for (const { pid } of workerd)
        execFileSync("prlimit", [`--pid=${pid}`, "--fsize=0", "--core=0"]);
      await Promise.race([stack.server.exited, sleep(LONGEST_OUTAGE_MS)]);
      await stack.killServer();
      await stack.startServer();
    });
  }

  #killKeepersAndAgents() {
    const keepers = this.#rig.keepers();
    for (const { order } of keepers) this.kills.push({ ...order, victim: "keeper" });
    for (const id of withDescendants(keepers)) signal(id, "SIGKILL");
  }

  #choose(target, which) {
    const alive = target === "keeper" ? this.#rig.keepers() : this.#rig.agents();
    return alive[Math.floor(which * alive.length)];
  }

  #noteCrash(name) {
    const program = this.#rig.stack[name];
    if (program?.running === false)
      this.crashes.push(`The ${name} exited: ${program.output.slice(-1000)}`);
  }

  #during(target, fault) {
    if (this.#active.has(target)) return false;
    const running = fault()
      .catch((error) => {
        this.#failure = error;
      })
      .finally(() => this.#active.delete(target));
    this.#active.set(target, running);
    return true;
  }
}
