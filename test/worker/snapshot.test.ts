import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { KIB } from "../../shared/limits.ts";
import { Database } from "../../worker/platform/database.ts";
import { SESSION_MIGRATIONS } from "../../worker/session/storage/schema.ts";
import { refreshSnapshot } from "../../worker/session/storage/snapshot.ts";
import { Transcript } from "../../worker/session/storage/transcript.ts";
import { refuseWrites, sessionObject, sql } from "./support/api.ts";
import { Machine } from "./support/machine.ts";

const ROWS = 300;
const OUTDATE = "UPDATE snapshot SET version = 0, state = '{}'";

/** An ended session of 14 MiB, which takes four steps to refold. */
async function largeSession() {
  const { session, keeper } = await (await Machine.start()).working();
  const message = "n".repeat(48 * KIB);
  for (let row = 0; row < ROWS; row += 1)
    await keeper.report({ type: "notice", turn_id: null, level: "info", code: "test", message });
  await session.call("POST", "/end");
  return { session, summary: await session.summary() };
}

/** Does what a wake does, and counts the log rows that it reads. It can be reset after a step. */
async function countedWake(id, { resetAfterSteps = Infinity } = {}) {
  const counted = { rows: 0, steps: 0, opened: false };
  const wake = runInDurableObject(sessionObject(id), async (_, state) => {
    const storage = {
      sql: {
        *exec(query, ...values) {
          for (const row of state.storage.sql.exec(query, ...values)) {
            if ("events" in row) counted.rows += 1;
            yield row;
          }
        },
      },
      transactionSync: (run) => state.storage.transactionSync(run),
      async sync() {
        await state.storage.sync();
        if (++counted.steps === resetAfterSteps) state.abort("out of time");
      },
    };
    await refreshSnapshot(storage);
    counted.opened = new Transcript(new Database(storage, SESSION_MIGRATIONS)).state.head > ROWS;
  });
  if (resetAfterSteps === Infinity) await wake;
  else await expect(wake).rejects.toThrow("out of time");
  return counted;
}

test.each([
  ["outdated", OUTDATE],
  ["missing", "DELETE FROM snapshot"],
])("a snapshot that is %s is stored by the next wake, and not folded again", async (_, spoil) => {
  const { session, summary } = await largeSession();
  await sql(sessionObject(session.id), spoil);
  expect((await countedWake(session.id)).rows).toBeGreaterThan(ROWS);

  await sql(sessionObject(session.id), spoil);
  await evictDurableObject(sessionObject(session.id));
  expect(await session.summary()).toEqual(summary);
  expect(await countedWake(session.id)).toEqual({ rows: 0, steps: 0, opened: true });
});

test("a refold that is cut short keeps its steps, and the next wake does only the rest", async () => {
  const { session, summary } = await largeSession();
  await sql(sessionObject(session.id), OUTDATE);
  await sql(sessionObject(session.id), "CREATE TABLE saved (head INTEGER)");
  await sql(
    sessionObject(session.id),
    `CREATE TRIGGER note AFTER INSERT ON snapshot
     BEGIN INSERT INTO saved VALUES (new.state ->> 'head'); END`,
  );
  const cut = await countedWake(session.id, { resetAfterSteps: 2 });
  expect(cut.opened).toBe(false);
  expect(cut.rows).toBeLessThan(ROWS);

  expect(await session.summary()).toEqual(summary);
  const heads = (await sql(sessionObject(session.id), "SELECT head FROM saved")).map(
    ({ head }) => head,
  );
  expect(heads).toHaveLength(4);
  expect(heads).toEqual([...new Set(heads)].sort((a, b) => a - b));
  expect(heads.at(-1)).toBe((await session.call("GET", "/events?limit=1")).body.head);
});

test("a full store with an outdated snapshot is still read", async () => {
  const { session, summary } = await largeSession();
  const stub = sessionObject(session.id);
  await sql(stub, OUTDATE);
  await refuseWrites(stub, "snapshot", "database or disk is full: SQLITE_FULL");
  await evictDurableObject(stub);
  expect(await session.summary()).toEqual(summary);
  expect(await sql(stub, "SELECT version FROM snapshot")).toEqual([{ version: 0 }]);
});
