import fc from "fast-check";
import { expect, test } from "vitest";
import { forEditing, formattedLike } from "../../../runner/workspace/text-format.ts";

test("a text that is not edited is saved as it was, whatever its endings", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r", "\r\n") });
  fc.assert(
    fc.property(fc.constantFrom("", "\ufeff"), text, (mark, body) => {
      expect(formattedLike(mark + body, forEditing(mark + body))).toBe(mark + body);
    }),
    { seed: 1 },
  );
});

test.each([
  ["a\r\nb\r\n", "a\nnew\nb", "a\r\nnew\r\nb"],
  ["a\rb", "a\nb\n", "a\rb\r"],
  ["\ufeffa", "a\nb", "\ufeffa\nb"],
  ["a\n", "a\r\nb\r\n", "a\nb\n"],
  ["a\r\nb\nc\r\n", "new\na\nb\nc\n", "new\r\na\r\nb\nc\r\n"],
  ["a\r\nb\nc\r\n", "a\nB\nnew\nc\n", "a\r\nB\nnew\r\nc\r\n"],
])("%j, edited to %j, is saved as %j", (stored, edited, saved) => {
  expect(formattedLike(stored, edited)).toBe(saved);
});
