import { CATALOGUE, downloadLine, traitsOf } from "../../shared/catalogue.ts";
import type { HarnessReport } from "../../shared/link/runner-link.ts";
import type { HarnessInfo, RunnerInfo } from "../../shared/schema/descriptor.ts";
import type { Operator } from "./operator.ts";
import type { Runner } from "./runner-registry.ts";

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

export function describeHarnesses(operator: Operator): HarnessInfo[] {
  const runners = operator.runners.all();
  return harnessNames(runners).map((name) => {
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
      config_options: operator.store.get(`offer/${name}`) ?? [],
    };
  });
}

export function describeRunners(operator: Operator): RunnerInfo[] {
  return operator.runners.all().map(({ id, name, report }) => ({
    id,
    name,
    online: operator.sockets.isOnline(id),
    version: report?.version ?? null,
    roots: report?.roots ?? [],
    allow: report?.allow ?? [],
    harnesses: (report?.harnesses ?? []).flatMap((it) => (it.install_hint ? [] : it.name)),
  }));
}
