import { setTimeout as sleep } from "node:timers/promises";
import { Longline } from "../designs/longline.ts";
import { median, memoryOf, printTable, quantile, times, using, workerdOf } from "../measure.ts";
import { sum, Tally } from "../tally.ts";

const [SESSIONS, SUBSCRIBERS, SECONDS] = [100, 3, 120];
const STEP = { count: 5 * SECONDS, perSecond: 5 };

/** Many sessions streaming at once, each with its own keeper and agent. */
export function crowd() {
  return using([Longline.start], async (longline) => {
    const [sessions, tallies] = [[], []];
    while (sessions.length < SESSIONS) {
      const session = await longline.open();
      sessions.push(session);
      for (let n = 0; n < SUBSCRIBERS; n += 1)
        await session.follow(tallies[tallies.push(new Tally(STEP)) - 1]);
    }
    const [workerd, memory] = [workerdOf(longline.stack), []];
    await Promise.all(sessions.map((session) => session.prompt(STEP)));
    while (memory.length < SECONDS) {
      memory.push(memoryOf(workerd));
      await sleep(1000);
    }
    await Promise.all(tallies.map(({ ended }) => ended));
    const quarters = [0, 1, 2, 3].map((n) =>
      Math.max(...memory.slice((n * SECONDS) / 4, ((n + 1) * SECONDS) / 4)),
    );
    const delays = tallies.flatMap((tally) => tally.delays);
    printTable(
      [
        `${SESSIONS} sessions at ${STEP.perSecond} chunks a second, ${SUBSCRIBERS} subscribers each`,
        "",
      ],
      [
        ["Chunks received", sum(tallies, "received")],
        ["Lost", sum(tallies, "lost")],
        ["Repeated, reordered or damaged", sum(tallies, "wrong")],
        ["Median delay, ms", median(delays)],
        ["99th percentile, ms", quantile(delays, 0.99)],
        [`workerd's peak in each ${SECONDS / 4} s, MB`, quarters.map(Math.round).join(", ")],
        ["The last ÷ the one before", times(quarters[3] / quarters[2])],
      ],
    );
    for (const session of sessions) await session.close();
  });
}
