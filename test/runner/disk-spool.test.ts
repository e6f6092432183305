import { appendFileSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createSpool, DiskSpool } from "../../runner/keeper/disk-spool.ts";
import { entriesOf } from "../../runner/keeper/spool.ts";
import { MAX_BATCH_BYTES } from "../../shared/limits.ts";

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "longline-spool-"));
  createSpool(folder);
});
afterEach(() => rmSync(folder, { recursive: true }));

const delta = (text, turn_id = "t") => ({ type: "delta", turn_id, text });

test("a sealed batch is the same after a crash, whatever was appended since", () => {
  const before = new DiskSpool(folder);
  before.append(delta("a"));
  const sealed = before.seal();
  before.append(delta("b"));

  const after = new DiskSpool(folder);
  expect(after.sealed).toEqual(sealed);
  after.acknowledge();
  const next = after.seal();
  expect([next.seq, entriesOf(next)]).toEqual([2, [delta("b")]]);
});

test("only adjacent text of one kind and one turn is joined", () => {
  const spool = new DiskSpool(folder);
  const thought = { ...delta("c"), type: "thought" };
  const more = (output_append, rest = {}) => ({
    type: "tool_call",
    turn_id: "t",
    call_id: "x",
    output_append,
    ...rest,
  });
  for (const entry of [
    delta("a"),
    delta("b"),
    thought,
    delta("d"),
    delta("e", "u"),
    more("1"),
    more("2"),
    more("3", { status: "completed" }),
  ])
    spool.append(entry);
  expect(entriesOf(spool.seal())).toEqual([
    delta("ab"),
    thought,
    delta("d"),
    delta("e", "u"),
    more("12"),
    more("3", { status: "completed" }),
  ]);
});

test("a long backlog leaves in bounded batches, and delivered segments leave the disk", () => {
  const spool = new DiskSpool(folder);
  const texts = Array.from({ length: 1200 }, (_, n) =>
    `${n}`.padEnd(n === 600 ? 400_000 : 5000, "é"),
  );
  for (const text of texts) spool.append(delta(text));
  expect(readdirSync(folder).length).toBeGreaterThan(3);
  let delivered = "";
  while (spool.backlog > 0) {
    const entries = entriesOf(spool.seal());
    expect(Buffer.byteLength(JSON.stringify(entries))).toBeLessThan(MAX_BATCH_BYTES);
    delivered += entries.map(({ text }) => text).join("");
    spool.acknowledge();
  }
  expect(delivered === texts.join("")).toBe(true);
  expect(readdirSync(folder)).toHaveLength(2);
});

test("a torn last line is dropped, and a damaged one is reported in its place", () => {
  new DiskSpool(folder).append(delta("a"));
  appendFileSync(join(folder, "0.jsonl"), '\0\0\0\n{"type":"del');
  const spool = new DiskSpool(folder);
  spool.append(delta("b"));
  expect(entriesOf(spool.seal())).toMatchObject([
    delta("a"),
    { code: "spool_damaged" },
    delta("b"),
  ]);
});
