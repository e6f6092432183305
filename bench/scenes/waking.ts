import { Longline } from "../designs/longline.ts";
import { alternating, median, printTable, timed, times, using } from "../measure.ts";
import { Tally } from "../tally.ts";

const SIZES = [1000, 1_000_000];
/** What the console asks for first. */
const NEWEST_PAGE = { before: Number.MAX_SAFE_INTEGER, limit: 200 };

/** The first request to a session after the server has restarted, so that nothing of it is in memory. */
export function waking() {
  return using([Longline.start], async (longline) => {
    const { stack } = longline;
    const [warmer, ...ids] = [
      await filled(longline, 1000),
      await filled(longline, SIZES[0]),
      await filled(longline, SIZES[1]),
    ];
    const results = await alternating(9, ids, async (id) => {
      await stack.killServer();
      await stack.startServer();
      for (let n = 0; n < 5; n += 1) await stack.client.events(warmer, NEWEST_PAGE);
      return timed(() => stack.client.events(id, NEWEST_PAGE));
    });
    const medians = results.map(median);
    printTable(
      ["Waking and reading the newest page", "ms", "÷ the smaller"],
      SIZES.map((size, at) => [
        `${size.toLocaleString("en")} events`,
        medians[at],
        times(medians[at] / medians[0]),
      ]),
    );
  });
}

async function filled(longline, count) {
  const step = { count, kind: "tool calls" };
  const [session, tally] = [await longline.open(), new Tally(step)];
  await session.follow(tally);
  await session.prompt(step);
  await tally.ended;
  await session.close();
  if (tally.lost > 0) throw new Error(`${tally.lost} events were lost.`);
  return session.id;
}
