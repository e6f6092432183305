import { ROLE_NAMES } from "../cpu-time.ts";
import { withDesigns } from "../designs/all.ts";
import { alternating, figure, median, printTable, times } from "../measure.ts";
import { sum, watchedRun } from "../tally.ts";

const CHUNKS = 20_000;
const AUDIENCES = [1, 10, 100];
const ROUNDS = 5;

/** Chunks a second that reach each subscriber, from the prompt to the last chunk. */
export function burst() {
  return withDesigns(async (designs) => {
    const all = Object.values(designs);
    for (const kind of ["text", "tool calls"]) {
      const columns = [];
      for (const subscribers of AUDIENCES) {
        const run = (design) => watchedRun(design, subscribers, { count: CHUNKS, kind });
        // One such run takes most of a minute.
        const slow = subscribers === 100 ? await run(designs.sandbox) : null;
        const results = await alternating(
          ROUNDS,
          all,
          (design) => (design === designs.sandbox && slow) || run(design),
        );
        columns.push(results.map(summarize));
      }
      const against = (peer) => [
        `Longline ÷ ${peer.name}`,
        ...columns.map((column) => times(column[0].rate / column[all.indexOf(peer)].rate)),
      ];
      printTable(
        [
          `${figure(CHUNKS)} chunks of ${kind}, a second`,
          ...AUDIENCES.map((count) => `To ${count}`),
        ],
        [
          ...all.map(({ name }, at) => [name, ...columns.map((column) => describe(column[at]))]),
          ...[designs.sandbox, designs.streams, designs.streamsBySocket].map(against),
        ],
      );
      printTable(
        ["CPU time, ms", "To", ...ROLE_NAMES],
        [designs.longline, designs.streams].flatMap((design) =>
          AUDIENCES.map((count, at) => [
            design.name,
            count,
            ...columns[at][all.indexOf(design)].cpu,
          ]),
        ),
      );
    }
  });
}

function summarize(runs) {
  const tallies = runs.flatMap((run) => run.tallies);
  return {
    rate: median(
      runs.map((run) => (1000 * sum(run.tallies, "received")) / run.tallies.length / run.ms),
    ),
    cpu: ROLE_NAMES.map((_, role) => median(runs.map(({ cpu }) => cpu[role]))),
    lost: sum(tallies, "lost") / tallies.length / CHUNKS,
    wrong: sum(tallies, "wrong"),
  };
}

function describe({ rate, lost, wrong }) {
  const faults = [lost > 0 && `lost ${figure(100 * lost)}%`, wrong > 0 && `${wrong} wrong`].filter(
    Boolean,
  );
  return faults.length > 0 ? `${figure(rate)} (${faults.join(", ")})` : rate;
}
