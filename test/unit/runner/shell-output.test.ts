import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { CommandLog, pageOf } from "../../../runner/shell/command-log.ts";
import { Command } from "../../../runner/shell/host/command.ts";
import { SequenceReader, withoutQueries } from "../../../runner/system/escape-sequences.ts";
import { MAX_KEPT_COMMANDS, MAX_KEPT_OUTPUT_LENGTH } from "../../../shared/limits.ts";

const SENT = { execution_id: "a", command: "true", background: false };

function read(chunks) {
  const [reader, command, controls] = [new SequenceReader(), new Command(SENT, () => {}), []];
  for (const piece of chunks.flatMap((chunk) => [...reader.read(chunk)])) {
    if ("text" in piece) command.append(piece.text);
    else controls.push(piece.control);
  }
  command.complete(0);
  return { record: command.record, output: command.record.output, controls };
}

test("output and marks are the same wherever the chunks end", () => {
  const stream =
    "a\r\n\x1b[1;31mb\x1b(B\x1b[m\x1b]one\x07c\r\x1b]two\x1b\\d\x1bPcut\x1b]three\x07\r\n";
  const cuts = fc.uniqueArray(fc.nat(stream.length)).map((all) => all.sort((a, b) => a - b));
  const property = fc.property(cuts, (at) => {
    expect(read([0, ...at].map((from, index) => stream.slice(from, at[index])))).toMatchObject({
      output: "a\nbc\rd\n",
      controls: ["]one", "]two", "Pcut", "]three"],
    });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ["saving the cursor", "\x1b7hello\x1b8", "hello"],
  ["a bell after a colour", "\x1b[31mred\x07", "red\x07"],
  ["a colour with colons", "\x1b[38:5:196mred", "red"],
  ["the cursor's shape and row", "\x1b[2 qa\x1b[5db\x1b[3X", "ab"],
])("output keeps all its text, and nothing of a sequence: %s", (_, stream, output) => {
  expect(read([stream]).output).toBe(output);
});

test("however a control string or a query is spelled, no terminal is sent it", () => {
  const parts = fc.constantFrom(..."\x1b\x1b\x1b[]Pc\x07\n\0\x9b\x9d", "\x1b[c", "\x1b]x\x07");
  const chunk = fc.array(parts).map((all) => all.join(""));
  const property = fc.property(fc.array(chunk), (chunks) => {
    const reader = new SequenceReader();
    const pieces = chunks.flatMap((it) => [...reader.read(it)]);
    const sent = pieces.map(({ text = "" }) => withoutQueries(text)).join("");
    for (const opener of ["\x1b]", "\x1bP", "\x1b[c", "\x1b\n", "\x1b\0", "\x9b", "\x9d"])
      expect(sent).not.toContain(opener);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a control string that never ends is not kept, and does not hide the next mark", () => {
  const { controls, output } = read([
    "\x1b]",
    ...Array(100).fill("x".repeat(4096)),
    "\x1b]m\x07ok",
  ]);
  expect([controls[0].length < 2000, controls[1], output]).toEqual([true, "]m", "ok"]);
});

test("pages join to what is kept, and none begins or ends inside a character", () => {
  const { record } = read(["🙂".repeat(MAX_KEPT_OUTPUT_LENGTH), "x"]);
  const pages = [pageOf(record, 0)];
  while (pages.at(-1).has_more) pages.push(pageOf(record, pages.at(-1).next_cursor));
  expect(pages.every(({ output }) => output.isWellFormed())).toBe(true);
  expect(pages.map(({ output }) => output).join("")).toBe(
    `${"🙂".repeat(MAX_KEPT_OUTPUT_LENGTH / 2 - 1)}x`,
  );
});

test("the newest commands are kept, and a running one however old", () => {
  const folder = mkdtempSync(join(tmpdir(), "longline-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [log, { record }] = [new CommandLog(folder), read([])];
  const save = (execution_id) => log.save({ ...record, execution_id });
  for (const id of ["running", "oldest"]) save(id);
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1000, 1000);
  save("newest");
  for (let at = 1; at < MAX_KEPT_COMMANDS; at += 1) writeFileSync(join(folder, `${at}.json`), "");
  log.prune(["running"]);
  expect(["running", "oldest", "newest"].filter((id) => log.find(id))).toEqual([
    "running",
    "newest",
  ]);
});
