import { expect, test } from "vitest";
import { quoteOf, quotesIn, toggleQuote } from "../../../console/changes/quotes.ts";
import { patchLines } from "../../../console/content/patch-lines.ts";

const PATCH =
  "@@ -1,2 +1,3 @@\n a\r\n+@@ -9 +9 @@\n b\n@@ -20 +21 @@ tide()\n--- c\n\\ No newline at end of file\n+d\n";

test("a line has its number in the file as it is, and a removed one as it was", () => {
  expect(patchLines(PATCH).map(Object.values)).toEqual([
    ["same", "a", 1, false],
    ["added", "@@ -9 +9 @@", 2, false],
    ["same", "b", 3, false],
    ["gap", "tide()", 21, false],
    ["removed", "-- c", 20, true],
    ["added", "d", 21, false],
  ]);
});

test("quotes gather under what is written, and choosing one again takes it out", () => {
  const [removed, added] = patchLines(PATCH)
    .slice(-2)
    .map((line) => quoteOf("a.sql", line));
  const both = toggleQuote(toggleQuote("Look:", removed), added);
  expect(both).toBe("Look:\n\n> a.sql:20 (removed): -- c\n> a.sql:21 (added): d\n\n");
  expect(quotesIn(toggleQuote(both, removed))).toEqual(new Set([added]));
  expect(toggleQuote(toggleQuote("", added), added)).toBe("");
});
