import fc from "fast-check";
import { expect, test } from "vitest";
import { LineReader } from "../../../runner/acp/line-reader.ts";
import { MAX_AGENT_FRAME_BYTES } from "../../../shared/limits.ts";

function read(bytes, size) {
  const reader = new LineReader();
  const lines = [];
  for (let at = 0; at < bytes.length; at += size)
    lines.push(...reader.push(bytes.subarray(at, at + size)));
  return lines;
}

test("lines are the same however the bytes are split", () => {
  const line = fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\n"));
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
      expect(read(bytes, size).map(({ text }) => text)).toEqual(lines);
    }),
    { seed: 1 },
  );
});

test("an oversized frame stays JSON, wherever in an escape or a character the cut falls", () => {
  const unit = '\u0001"😀\\';
  const unitBytes = Buffer.byteLength(JSON.stringify(unit)) - 2;
  const texts = Array.from(
    { length: unitBytes },
    (_, shift) => "x".repeat(shift) + unit.repeat(MAX_AGENT_FRAME_BYTES / unitBytes ** 2 + 1),
  );
  const [cut, next] = read(Buffer.from(`${JSON.stringify({ texts, id: 7 })}\nnext\n`), 65_536);
  expect([cut.cut, next]).toEqual(["strings", { text: "next", cut: null }]);
  const frame = JSON.parse(cut.text);
  expect(frame.id).toBe(7);
  for (const [at, text] of frame.texts.entries()) {
    const [kept, label] = text.split("\n");
    expect([texts[at].startsWith(kept), label]).toEqual([
      true,
      expect.stringContaining("past the limit of 32 MiB"),
    ]);
  }
});

test("an oversized frame of small values is given up, and the next is read", () => {
  const lines = read(
    Buffer.from(`[${"1,".repeat(MAX_AGENT_FRAME_BYTES / 2 + 1)}1]\nnext\n`),
    65_536,
  );
  expect(lines.map(({ cut }) => cut)).toEqual(["all", null]);
});
