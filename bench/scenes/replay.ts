import { Longline } from "../designs/longline.ts";
import { Objects } from "../designs/objects.ts";
import { alternating, median, printTable, timed, times, using } from "../measure.ts";
import { sum, Tally } from "../tally.ts";

/** Tool calls, since Longline would join text and have far fewer events to replay. */
const STEP = { count: 100_000, kind: "tool calls" };

/** A new subscriber reads a finished transcript from its first event. */
export function replay() {
  return using([Longline.start, Objects.start], async (longline, { streams }) => {
    const designs = [longline, streams];
    await using(
      designs.map((design) => () => filled(design)),
      async (...sessions) => {
        const results = await alternating(7, sessions, async (session) => {
          const tally = new Tally(STEP);
          return {
            tally,
            ms: await timed(() => Promise.all([session.follow(tally), tally.ended])),
          };
        });
        const medians = results.map((runs) => median(runs.map(({ ms }) => ms)));
        printTable(
          ["Replay of 100,000 events", "ms", "÷ stock", "Lost"],
          designs.map(({ name }, at) => [
            name,
            medians[at],
            times(medians[at] / medians[1]),
            sum(
              results[at].map(({ tally }) => tally),
              "lost",
            ),
          ]),
        );
      },
    );
  });
}

async function filled(design) {
  const [session, tally] = [await design.open(), new Tally(STEP)];
  await session.follow(tally);
  await session.prompt(STEP);
  await tally.ended;
  return { ...session, stop: session.close };
}
