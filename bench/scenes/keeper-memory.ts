import { spawnSync } from "node:child_process";
import { eventually } from "../../test/support/eventually.ts";
import { script } from "../../test/support/follower.ts";
import { Longline } from "../designs/longline.ts";
import { memoryOf, printTable, times, using } from "../measure.ts";
import { Tally } from "../tally.ts";

const STEP = { count: 500_000, bytes: 1000 };
const DEADLINE_MS = 600_000;

/** A keeper's resident memory, through 500 MB of output that it cannot deliver until later. */
export function keeperMemory() {
  return using([Longline.start], async (longline) => {
    const { stack } = longline;
    const [session, barrier, tally] = [await longline.open(), stack.barrier(), new Tally(STEP)];
    const { pid } = stack.keeperOf(session);
    const rows = [["Idle", memoryOf(pid)]];
    await session.follow(tally);
    await stack.client.prompt(session.id, {
      text: script({ mark: "begun" }, { barrier: barrier.path }, { stamped: STEP }),
    });
    await eventually(() => stack.record().some((it) => it.mark));
    await stack.killServer();
    barrier.release();
    await eventually(() => stack.record().some((it) => it.stamped), undefined, DEADLINE_MS);
    rows.push(["Its peak through 500 MB with the server down", memoryOf(pid, "VmHWM")]);
    await stack.startServer();
    await tally.ended;
    rows.push([`Its peak once that is delivered (${tally.lost} lost)`, memoryOf(pid, "VmHWM")]);
    await session.close();

    const bare = spawnSync(process.execPath, ["-p", "process.memoryUsage().rss / 1e6"], {
      env: {},
    }).stdout;
    printTable(
      ["A keeper", "MB", "÷ a bare Node"],
      rows.map(([name, mb]) => [name, mb, times(mb / Number(bare))]),
    );
  });
}
