import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Timer } from "../../shared/clock.ts";
import { ReconnectingSocket } from "../../shared/reconnecting-socket.ts";
import { disk } from "./disk.ts";
import { HEARTBEAT_MS, KeeperProcess, SalvageProcess } from "./keeper-process.ts";
import { SESSION_ID } from "./server.ts";

const REPORT = { name: "laptop", version: "0", roots: ["/workspace"], allow: [], harnesses: [] };
const SWEEP_EVERY_MS = 1000;

/** A model of the runner, which records, claims, spawns and salvages, and the keepers it started. */
export class Machine {
  /** The records on its disk, by epoch. */
  readonly epochs = new Map();
  /** The epochs whose keeper or agent was killed. */
  readonly harmed = new Set();
  /** Those of them whose latest output was not safely on disk at the time. */
  readonly lossy = new Set();
  readonly spawned = [];
  readonly #world;
  readonly #loadable;
  readonly #root = mkdtempSync(join(tmpdir(), "longline-simulation-"));
  readonly #timer;
  #socket = null;
  #records = 0;

  constructor(world, loadable) {
    this.#world = world;
    this.#loadable = loadable;
    this.#timer = new Timer(world.clock);
  }

  /** The records whose keeper is running. */
  get live() {
    return [...this.epochs.values()].filter(({ keeper }) => keeper?.running);
  }

  startRunner() {
    if (this.#socket) return;
    const { clock, network, server } = this.#world;
    this.#socket = new ReconnectingSocket({
      dial: (events) => network.dial("runner", server.operator, {}, events),
      heartbeatMs: HEARTBEAT_MS,
      clock,
      onOpen: () => this.#send({ type: "hello", report: REPORT, heartbeat_ms: HEARTBEAT_MS }),
      onFrame: (frame) => this.#receive(frame),
    });
    this.#sweep();
  }

  killRunner(downMs) {
    this.#socket?.stop();
    this.#socket = null;
    for (const record of this.epochs.values()) record.salvage?.kill();
    this.#timer.set(downMs, () => this.startRunner());
  }

  killKeepers() {
    for (const { epoch, keeper } of this.live) {
      this.harmed.add(epoch);
      keeper.kill();
    }
  }

  killAgents() {
    for (const { epoch, keeper } of this.live.filter(({ keeper }) => keeper.hasAgent)) {
      this.harmed.add(epoch);
      keeper.agent.kill();
    }
  }

  losePower(downMs) {
    this.#world.network.isolateMachine(downMs);
    this.killKeepers();
    this.killRunner(downMs);
    for (const { epoch, keeper } of this.epochs.values()) if (keeper) this.lossy.add(epoch);
    disk.losePower(this.#world.dice);
  }

  dispose() {
    this.killKeepers();
    this.killRunner(0);
    rmSync(this.#root, { recursive: true });
    disk.reset();
  }

  #send(frame) {
    this.#socket.send(JSON.stringify(frame));
  }

  #receive(frame) {
    if (frame.type === "welcome") {
      for (const record of this.epochs.values()) this.#claim(record);
    } else if (frame.type === "start") {
      this.#claim(this.epochs.get(frame.order.epoch) ?? this.#record(frame.order.epoch));
    } else if (frame.type === "claimed") {
      const record = this.epochs.get(frame.epoch);
      if (!record || record.keeper) return;
      if (frame.granted) this.#spawn(record);
      else this.epochs.delete(frame.epoch);
    }
  }

  #record(epoch) {
    this.#records += 1;
    const folder = join(this.#root, String(this.#records));
    const digest = createHash("sha256").update(folder).digest("hex");
    mkdirSync(folder);
    this.epochs.set(epoch, { epoch, folder, digest, keeper: null, salvage: null });
    return this.epochs.get(epoch);
  }

  #claim({ epoch, digest, keeper }) {
    if (!keeper) this.#send({ type: "claim", session_id: SESSION_ID, epoch, digest });
  }

  #spawn(record) {
    this.spawned.push(record.epoch);
    const { epoch } = record;
    record.keeper = new KeeperProcess(this.#world, record, {
      loadable: this.#loadable,
      onFenced: () => this.epochs.delete(epoch),
      onHarm: () => this.harmed.add(epoch),
      onLoss: () => {
        this.harmed.add(epoch);
        this.lossy.add(epoch);
      },
    });
  }

  #sweep() {
    for (const record of this.epochs.values()) {
      if (!record.keeper || record.keeper.running || record.salvage?.running) continue;
      this.#world.saw("salvage");
      record.salvage = new SalvageProcess(this.#world, record, () =>
        this.epochs.delete(record.epoch),
      );
    }
    this.#timer.set(SWEEP_EVERY_MS, () => this.#sweep());
  }
}
