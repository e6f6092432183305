import { basename } from "node:path";
import { EpochDir } from "../../runner/epochs/epoch-dir.ts";
import { liveAgents } from "../../runner/epochs/live-agents.ts";
import { Client } from "../../runner/node-client.ts";
import { withDescendants } from "../../runner/system/descendants.ts";
import { identify, processes, signal } from "../../runner/system/processes.ts";
import { FaultyProxy } from "../support/proxy.ts";
import { OWNER_TOKEN, Stack } from "../support/stack.ts";

export const HEARTBEAT_MS = 500;

const TIMEOUTS = {
  heartbeat_seconds: HEARTBEAT_MS / 1000,
  // Short enough that agents are stopped for idleness, and started again, amid the faults.
  idle_minutes: 0.02,
  // Longer than any run of suspensions, so that only a cancel that was lost reaches it.
  cancel_seconds: 30,
};

/** A real server and runner, with one proxy before the machine and another before the viewers. */
export class Rig {
  readonly stack = new Stack();
  readonly proxies = {};
  /** The API through the viewers' proxy. `stack.client` reaches the server directly. */
  client = null;

  /** Each harness is the scripted agent with a record of its own. */
  async start(harnesses) {
    const { stack, proxies } = this;
    const traits = (at) => ({ restore: at % 2 === 0 ? "resume" : "load" });
    const agents = Object.fromEntries(harnesses.map((id, at) => [id, traits(at)]));
    stack.configure({ agents, config: { timeouts: TIMEOUTS } });
    await stack.startServer();
    proxies.machine = await FaultyProxy.start(stack.url);
    proxies.viewers = await FaultyProxy.start(stack.url);
    this.client = new Client({ url: proxies.viewers.url, token: OWNER_TOKEN, direct: true });
    await stack.startRunner({ url: proxies.machine.url });
  }

  /** It does not wait for the runner to connect, so a fault can strike one that is starting. */
  restartRunner() {
    return this.stack.startRunner({ url: this.proxies.machine.url, wait: false });
  }

  /** workerd, with the command that started it. */
  server() {
    return withDescendants([identify(this.stack.server.child.pid)].filter(Boolean));
  }

  runner() {
    return identify(this.stack.runner.child.pid);
  }

  keepers() {
    return liveAgents(this.stack.paths.epochs);
  }

  /** Each with the `order` of its keeper. */
  agents() {
    const table = processes.all();
    return this.keepers().flatMap(({ pid, order }) =>
      table.filter(({ parent }) => parent === pid).map((agent) => ({ ...agent, order })),
    );
  }

  /** Every process this rig gave rise to but the server and the runner, found by its scratch home. */
  offspring() {
    const wanted = [...this.server(), this.runner()].map((id) => id?.pid);
    const home = `${basename(this.stack.root).split(" ").at(-1)}/home`;
    const pids = processes.carrying(home).filter((pid) => !wanted.includes(pid));
    return pids.map(identify).filter(Boolean);
  }

  unsettledEpochs() {
    return EpochDir.all(this.stack.paths.epochs).map((dir) => dir.name);
  }

  async stop() {
    const offspring = this.stack.runner ? this.offspring() : [];
    for (const id of offspring) signal(id, "SIGKILL");
    await Promise.all(Object.values(this.proxies).map((proxy) => proxy.stop()));
    await this.stack.stop();
  }
}
