import { expect, test } from "vitest";
import { KIB } from "../../shared/limits.ts";
import { digestAfter } from "../../worker/session/digest.ts";

test("a long answer reaches the operator whole, in digests that each hold little of it", () => {
  const texts = Array.from({ length: 500 }, (_, n) => `w${n} `.repeat(400));
  const lines = texts.map((text, index) => JSON.stringify({ index, type: "delta", text }));
  const settled = lines.length - 1;
  const transcript = {
    state: { settled, begins_at: 0 },
    log: { between: (after, through) => lines.slice(after + 1, through + 1) },
  };
  const sent = [];
  for (let after = -1; after < settled; ) {
    const { through, passages } = digestAfter(after, transcript);
    sent.push(passages.map(({ text }) => text).join(""));
    after = through;
  }
  expect(sent.join("")).toBe(texts.join(""));
  expect(Math.max(...sent.map(({ length }) => length))).toBeLessThan(192 * KIB);
});
