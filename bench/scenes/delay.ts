import { withDesigns } from "../designs/all.ts";
import { alternating, median, printTable, quantile, times } from "../measure.ts";
import { sum, watchedRun } from "../tally.ts";

/** From the agent's write to one subscriber, at 100 chunks a second. */
export function delay() {
  return withDesigns(async (designs) => {
    const all = Object.values(designs);
    const results = await alternating(3, all, (design) =>
      watchedRun(design, 1, { count: 400, perSecond: 100 }),
    );
    const tallies = results.map((runs) => runs.flatMap((run) => run.tallies));
    const delays = tallies.map((some) => some.flatMap((tally) => tally.delays));
    const stock = median(delays[all.indexOf(designs.streams)]);
    printTable(
      ["Delay", "Median, ms", "99th percentile, ms", "Median ÷ stock", "Lost"],
      all.map(({ name }, at) => [
        name,
        median(delays[at]),
        quantile(delays[at], 0.99),
        times(median(delays[at]) / stock),
        sum(tallies[at], "lost"),
      ]),
    );
  });
}
