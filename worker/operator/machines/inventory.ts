import { CATALOGUE, downloadLine, traitsOf } from "../../../shared/catalogue.ts";
import type {
  HarnessInfo,
  Inventory,
  RunnerInfo,
  UpdateFrame,
} from "../../../shared/schema/descriptor.ts";
import type { ConfigOption } from "../../../shared/schema/offer.ts";
import type { HarnessReport } from "../../../shared/schema/runner-report.ts";
import type { Summary } from "../../../shared/schema/session.ts";
import type { Database } from "../../platform/database.ts";
import { KeyValueStore } from "../../platform/key-value-store.ts";
import type { ListenerSet } from "../../platform/listener-set.ts";
import type { Runner, RunnerRegistry } from "./runner-registry.ts";
import type { RunnerSockets } from "./runner-sockets.ts";

export const START_A_RUNNER =
  "Start a runner on the machine where your code is: `longline runner`, or `longline up`.";

/** The whole catalogue in order, then whatever else runners have been configured with. */
export function harnessNames(runners: readonly Runner[]): string[] {
  const reported = runners.flatMap((runner) => runner.report?.harnesses ?? []);
  return [...new Set([...CATALOGUE.keys(), ...reported.map(({ name }) => name)])];
}

export function reportOn(runner: Runner, harness: string): HarnessReport | undefined {
  return runner.report?.harnesses.find(({ name }) => name === harness);
}

export function launchLine(harness: string, report: HarnessReport | undefined): string {
  const entry = CATALOGUE.get(harness);
  return report?.launch ?? (entry ? downloadLine(entry) : harness);
}

/** What is on offer depends on the machine's version of the agent, and on the account. */
type Offering = Pick<Summary, "harness" | "runner" | "account">;

/** The runners and harnesses that an operator has, as the descriptor and the list's watchers get them. */
export class InventoryFeed {
  readonly #runners: RunnerRegistry;
  readonly #sockets: RunnerSockets;
  readonly #watchers: ListenerSet;
  readonly #values: KeyValueStore<{
    default_harness: string;
    [key: `offer/${string}`]: ConfigOption[];
  }>;
  #published = "";

  constructor(
    db: Database,
    runners: RunnerRegistry,
    sockets: RunnerSockets,
    watchers: ListenerSet,
  ) {
    this.#runners = runners;
    this.#sockets = sockets;
    this.#watchers = watchers;
    this.#values = new KeyValueStore(db);
  }

  describe(): Inventory {
    const runners = this.#runners.all();
    return {
      default_harness: this.defaultHarness(),
      harnesses: harnessNames(runners).map((name) => this.#harness(name, runners)),
      runners: runners.map((runner) => this.#runner(runner)),
    };
  }

  /** Tells the watchers, if anything has changed. */
  publish(): void {
    const watched = this.#watchers.sockets.length > 0;
    const frame = watched
      ? JSON.stringify({ type: "inventory", inventory: this.describe() } satisfies UpdateFrame)
      : "";
    if (frame !== this.#published) this.#watchers.broadcast(frame);
    this.#published = frame;
  }

  defaultHarness(): string | null {
    return this.#values.get("default_harness") ?? null;
  }

  setDefaultHarness(harness: string): void {
    this.#values.set("default_harness", harness);
  }

  /** Undefined until the agent has run there once. */
  offerOf(offering: Offering): ConfigOption[] | undefined {
    return this.#values.get(offerKey(offering));
  }

  noteOffer(summary: Summary): void {
    this.#values.set(`offer/${summary.harness}`, summary.config_options);
    this.#values.set(offerKey(summary), summary.config_options);
    this.publish();
  }

  #harness(name: string, runners: Runner[]): HarnessInfo {
    const reports = runners.flatMap((runner) => reportOn(runner, name) ?? []);
    const usable = reports.find((report) => report.install_hint === null);
    const { title, neverAsks, note } = traitsOf(name);
    return {
      name,
      title,
      kind: "acp",
      launch: launchLine(name, usable ?? reports[0]),
      available: usable !== undefined,
      install_hint: usable ? null : (reports[0]?.install_hint ?? START_A_RUNNER),
      accounts: [...new Set(reports.flatMap((report) => report.accounts.map((it) => it.name)))],
      can_ask: !neverAsks,
      note: note ?? null,
      config_options: this.#values.get(`offer/${name}`) ?? [],
    };
  }

  #runner({ id, name, report }: Runner): RunnerInfo {
    return {
      id,
      name,
      online: this.#sockets.isOnline(id),
      version: report?.version ?? null,
      roots: report?.roots ?? [],
      allow: report?.allow ?? [],
      harnesses: (report?.harnesses ?? []).flatMap((it) => (it.install_hint ? [] : it.name)),
    };
  }
}

function offerKey({ harness, runner, account }: Offering): `offer/${string}` {
  return `offer/${harness}/${runner}/${account ?? ""}`;
}
