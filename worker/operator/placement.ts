import { DEMO_HARNESS } from "../../shared/catalogue.ts";
import { LonglineError, onOffer } from "../../shared/errors.ts";
import { isUnder } from "../../shared/files.ts";
import type { HarnessReport } from "../../shared/link/runner-link.ts";
import type { BodyOf } from "../../shared/schema/events.ts";
import type { CreateSession } from "../../shared/schema/session.ts";
import { isMode, requireOffered } from "../../shared/session/choices.ts";
import { requireModeAllowed, requirePolicyPossible } from "../session/decide/options.ts";
import { harnessNames, launchLine, reportOn, START_A_RUNNER } from "./harness-list.ts";
import type { Operator } from "./operator.ts";
import type { Runner } from "./runner-registry.ts";
import { nullIfOffline, releaseWorktree, worktreeAround } from "./worktree-use.ts";

export type Placement = Omit<BodyOf<"session_created">, "type" | "session_id">;

/** Fills in a new session's defaults, and refuses one that could not start. */
export async function place(
  operator: Operator,
  request: CreateSession,
  mayApprove: boolean,
  sessionId: string,
): Promise<Placement> {
  await refreshReports(operator);
  const known = operator.runners.all().filter((runner) => runner.report !== null);
  const names = harnessNames(known);
  if (request.harness && !names.includes(request.harness)) {
    const message = `There is no harness "${request.harness}". ${onOffer(names)}`;
    throw new LonglineError("UnknownHarness", message, { offered: names });
  }
  const runners = candidates(operator, known, request);
  const harness = request.harness ?? defaultHarness(operator, runners);
  const account = request.account ?? null;
  const runner = pickRunner(runners, harness, account);
  const chosen = {
    harness,
    account,
    runner: runner.id,
    permissions: request.permissions ?? "ask",
    config: request.config ?? {},
  };
  requireChoicesAllowed(operator, chosen, mayApprove);
  const where = await findWorkplace(operator, runner, request, sessionId);
  return { ...chosen, ...where, title: request.title ?? null };
}

/** For a session that could not be made after all. A worktree that it only joined stays. */
export async function unplace(
  operator: Operator,
  { runner, worktree }: Placement,
  sessionId: string,
): Promise<void> {
  if (worktree?.id !== sessionId) return;
  await releaseWorktree(operator, { runner, worktree, discard: false });
}

/** It comes last, so that no worktree is made for a session that is then refused. */
async function findWorkplace(
  operator: Operator,
  runner: Runner,
  request: CreateSession,
  id: string,
): Promise<Pick<Placement, "workdir" | "worktree">> {
  const workdir = await resolveWorkdir(operator, runner, request.workdir ?? null);
  if (request.worktree)
    return operator.sockets.ask(runner.id, "add_worktree", { ...request.worktree, id, workdir });
  // A session that joins a worktree shares it, and the last to be deleted decides its fate.
  const worktree = await worktreeAround(operator, runner.id, workdir);
  return worktree ? { workdir, worktree } : { workdir };
}

/** A runner that does not answer is judged by its last report. */
async function refreshReports({ runners, sockets }: Operator): Promise<void> {
  const asking = runners.all().map(async ({ id }) => {
    const report = await sockets.ask(id, "report", {}).catch(nullIfOffline);
    if (report) runners.saveReport(id, report);
  });
  await Promise.all(asking);
}

/** The runners that may be meant, the likeliest first. */
function candidates(operator: Operator, known: Runner[], request: CreateSession): Runner[] {
  if (known.length === 0) {
    throw new LonglineError("RunnerOffline", `No machine is connected. ${START_A_RUNNER}`);
  }
  const { runner: wanted, workdir } = request;
  const named = known.filter(({ id, name }) => !wanted || wanted === id || wanted === name);
  if (named.length === 0) {
    const offered = known.map(({ name }) => name);
    const message = `runner: there is no runner "${wanted}". ${onOffer(offered)}`;
    throw new LonglineError("InvalidRequest", message, { offered });
  }
  const rank = (runner: Runner): number =>
    Number(operator.sockets.isOnline(runner.id)) + (workdir && holds(runner, workdir) ? 2 : 0);
  return named.sort((a, b) => rank(b) - rank(a));
}

/** The last pick; before there is one, an agent that is installed, else the demo. */
function defaultHarness(operator: Operator, runners: Runner[]): string {
  const lastPick = operator.store.get("default_harness");
  if (lastPick) return lastPick;
  const installed = runners
    .flatMap((runner) => runner.report?.harnesses ?? [])
    .find((it) => it.installed && it.install_hint === null && it.name !== DEMO_HARNESS);
  return installed?.name ?? DEMO_HARNESS;
}

function pickRunner(runners: Runner[], harness: string, account: string | null): Runner {
  const refusals = runners.map((runner) => obstacle(harness, reportOn(runner, harness), account));
  const runner = runners[refusals.indexOf(null)];
  if (runner) return runner;
  throw refusals.find((refusal) => refusal?.type !== "HarnessUnavailable") ?? refusals[0];
}

function obstacle(
  harness: string,
  report: HarnessReport | undefined,
  account: string | null,
): LonglineError | null {
  const offered = report?.accounts.map(({ name }) => name) ?? [];
  if (report && account !== null && !offered.includes(account)) {
    const message = `The harness "${harness}" has no account "${account}". ${onOffer(offered)}`;
    return new LonglineError("UnknownAccount", message, { offered });
  }
  if (report?.install_hint !== null) {
    const launch = launchLine(harness, report);
    const install_hint = report?.install_hint ?? "Add it to that runner's config file.";
    const message = `The machine cannot run "${harness}" (${launch}). ${install_hint}`;
    return new LonglineError("HarnessUnavailable", message, { launch, install_hint });
  }
  const missing = report.accounts.find(({ name }) => name === account)?.missing ?? [];
  if (missing.length === 0) return null;
  const message = `The account "${account}" needs ${missing.join(", ")} in the runner's environment.`;
  return new LonglineError("AccountEnvironmentAbsent", message, { missing });
}

/** What is on offer depends on the machine's version of the agent, and on the account. */
export function offerKey({
  harness,
  runner,
  account,
}: Pick<Placement, "harness" | "runner" | "account">): `offer/${string}` {
  return `offer/${harness}/${runner}/${account ?? ""}`;
}

/** Until a harness has run once there is no offer to check against; its first start checks. */
function requireChoicesAllowed(
  operator: Operator,
  chosen: Omit<Placement, "workdir" | "title">,
  mayApprove: boolean,
): void {
  requirePolicyPossible(chosen.harness, chosen.permissions);
  const offered = operator.store.get(offerKey(chosen));
  for (const [id, value] of Object.entries(chosen.config)) {
    const option = offered ? requireOffered(offered, id, value) : { id, category: null };
    if (isMode(option)) requireModeAllowed(chosen, value, mayApprove);
  }
}

function holds(runner: Runner, path: string): boolean {
  return runner.report?.roots.some((root) => isUnder(root, path)) ?? false;
}

/** An absent runner is judged by its roots as text. It checks for itself before it starts an agent. */
async function resolveWorkdir(
  operator: Operator,
  runner: Runner,
  path: string | null,
): Promise<string> {
  const answer = await operator.sockets.ask(runner.id, "workdir", { path }).catch(nullIfOffline);
  if (answer) return answer.path;
  const roots = runner.report?.roots ?? [];
  const absolute = path?.startsWith("/") ? path : [roots[0], path].filter(Boolean).join("/");
  if (holds(runner, absolute) || (await worktreeAround(operator, runner.id, absolute)))
    return absolute;
  const message = `${path} is outside the directories this machine allows: ${roots.join(", ")}.`;
  throw new LonglineError("Forbidden", message, { roots });
}
