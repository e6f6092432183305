import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Stack } from "../../test/support/stack.ts";
import { alternating, median, printTable, timed, times, using } from "../measure.ts";
import { configFor, Workerd } from "../workerd.ts";

const WAYS = {
  "A bare Node, then a bare workerd's first answer": () =>
    using([() => new Workerd()], (workerd) => {
      writeFileSync(
        join(workerd.folder, "worker.js"),
        'export default { fetch: () => new Response("") };',
      );
      return timed(async () => {
        // As for `up`, nothing of this environment reaches it. Extra certificates alone can triple its time.
        spawnSync(process.execPath, ["-e", ""], { env: {} });
        await fetch((await workerd.start(configFor([]))).url);
      });
    }),
  "`longline up`, until its runner is connected": () =>
    using([() => new Stack()], (stack) =>
      timed(() => {
        const { child } = stack.cli(["up", "--port", "0", "--data", stack.data]);
        return new Promise((resolve, reject) => {
          child.stdout.on("data", (text) => text.includes("is up") && resolve());
          child.on("exit", () => reject(new Error("`longline up` exited.")));
        });
      }),
    ),
};

/** A first start, with an empty data directory. */
export async function startUp() {
  const medians = (await alternating(11, Object.values(WAYS), (start) => start())).map(median);
  printTable(
    ["Start", "ms", "÷ bare"],
    Object.keys(WAYS).map((name, at) => [name, medians[at], times(medians[at] / medians[0])]),
  );
}
