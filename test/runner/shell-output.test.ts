import fc from "fast-check";
import { expect, test } from "vitest";
import { pageOf } from "../../runner/shell/command-log.ts";
import { Command } from "../../runner/shell/host/command.ts";
import { SequenceReader } from "../../runner/shell/host/sequences.ts";
import { MAX_KEPT_OUTPUT_LENGTH } from "../../shared/limits-shell.ts";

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
