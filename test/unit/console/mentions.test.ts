import { expect, test } from "vitest";
import { mentionAt, mentionOf, mentionsIn } from "../../../console/mentions/mention-text.ts";

test("an @ begins a mention only at the start of a word", () => {
  expect(mentionAt("see @src/ti now", 9)).toEqual({ start: 4, end: 9, query: "src/" });
  expect(mentionAt("(@)", 2)).toEqual({ start: 1, end: 2, query: "" });
  expect(mentionAt("@pkg/@scope", 11)?.query).toBe("pkg/@scope");
  expect(mentionAt("me@example.com", 14)).toBeNull();
  expect(mentionAt("@done ", 6)).toBeNull();
});

test("a message mentions the known files that stand in it whole", () => {
  const known = ["a.ts", "a.tsx", "b", "my notes.md", "c"];
  const text = `Is @a.tsx like ${mentionOf("my notes.md")}, @b.old or (@c)? Ask @alice or me@a.ts.`;
  expect(mentionsIn(text, known)).toEqual(["a.tsx", "my notes.md", "c"]);
});
