import { expect, test } from "vitest";
import { Dice } from "../simulation/dice.ts";
import { ok, operatorObject, sql } from "./support/api.ts";
import { Machine } from "./support/machine.ts";

/** Rows in the list that are like those of this session. Making an object for each would take minutes. */
function listMoreLike({ id }, count) {
  return sql(
    operatorObject(),
    `WITH RECURSIVE fresh (n, id) AS (
       SELECT 0, NULL UNION ALL
       SELECT n + 1, '00000000-0000-4000-8000-' || lower(hex(randomblob(6))) FROM fresh WHERE n < ?2
     )
     INSERT INTO sessions (session_id, runner, harness, workdir, state, version, summary, used_at)
     SELECT id, runner, harness, workdir, state, version, json_set(summary, '$.session_id', id), used_at
     FROM fresh, sessions WHERE session_id = ?1 AND n > 0`,
    id,
    count,
  );
}

test("paging through 5,000 sessions while others are created, used and deleted neither repeats nor skips a survivor", async () => {
  const [machine, dice, real] = [await Machine.start(), new Dice(7, "paging"), []];
  while (real.length < 5) {
    real.push(await machine.session());
    await listMoreLike(real.at(-1), 999);
  }
  const rows = await sql(
    operatorObject(),
    "SELECT session_id FROM sessions ORDER BY position DESC",
  );
  const all = rows.map((row) => row.session_id);
  expect(all).toHaveLength(5000);

  const [seen, deleted] = [[], new Set()];
  for (let query = ""; query !== null; ) {
    const { items, next_cursor } = await ok("GET", `/sessions?limit=200${query}`);
    seen.push(...items.map((it) => it.session_id));
    query = next_cursor && `&before=${next_cursor}`;
    // Among the deleted is the very session that the cursor names.
    const doomed = new Set([seen.at(-1), dice.pick(all), dice.pick(all)]).difference(deleted);
    for (const id of doomed) deleted.add(id);
    const used = dice.pick(real.filter(({ id }) => !deleted.has(id)));
    await Promise.all([
      ...Array.from(doomed, (id) => ok("DELETE", `/sessions/${id}`)),
      machine.session(),
      used.prompt("hello", { when_busy: "queue" }),
    ]);
  }
  const surviving = (ids) => ids.filter((id) => !deleted.has(id));
  expect(new Set(seen).size).toBe(seen.length);
  expect(surviving(seen)).toEqual(surviving(all));
  expect(deleted.size).toBeGreaterThan(50);
});
