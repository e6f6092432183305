import { setTimeout as sleep } from "node:timers/promises";

/** Only a run that has already failed waits this long. Links retry at most ten seconds apart. */
const SETTLE_DEADLINE_MS = 60_000;

/** Waits for a condition, or for the deadline. The caller counts what is still amiss. */
export async function settles(condition, { deadlineMs = SETTLE_DEADLINE_MS, everyMs = 50 } = {}) {
  const deadline = Date.now() + deadlineMs;
  while (!(await condition()) && Date.now() < deadline) await sleep(everyMs);
}
