import { expect, test } from "vitest";
import { KIB, MIB } from "../../shared/limits.ts";
import { searchBatchAfter } from "../../worker/session/search-batch.ts";

/** The text in each of the digests of these events. As in a log, a prompt's line holds only its start. */
function digested(events) {
  const lines = events.map(({ type, text }, index) =>
    JSON.stringify({ index, type, text: text.slice(0, 4000) }),
  );
  const search_due = lines.length - 1;
  const transcript = {
    state: { search_due, begins_at: 0 },
    log: { between: (after, through) => lines.slice(after + 1, through + 1) },
    uncut: ({ index }) => events[index],
  };
  const sent = [];
  for (let after = -1; after < search_due; ) {
    const { through, passages } = searchBatchAfter(after, transcript);
    sent.push(passages.map(({ text }) => text).join(""));
    after = through;
  }
  return sent;
}

const longest = (texts) => Math.max(...texts.map(({ length }) => length));

test("a long answer reaches the operator whole, in batches that each hold little of it", () => {
  const texts = Array.from({ length: 500 }, (_, n) => `w${n} `.repeat(400));
  const sent = digested(texts.map((text) => ({ type: "delta", text })));
  expect(sent.join("")).toBe(texts.join(""));
  expect(longest(sent)).toBeLessThan(192 * KIB);
});

test("large prompts that were queued in the middle of an answer are not all put in one batch", () => {
  const prompts = Array(12).fill({ type: "request", text: "p".repeat(MIB - 10) });
  const sent = digested([{ type: "delta", text: "Let me" }, ...prompts]);
  expect(sent.join("")).toHaveLength(6 + 12 * (MIB - 10));
  expect(longest(sent)).toBeLessThan(2 * MIB);
});
