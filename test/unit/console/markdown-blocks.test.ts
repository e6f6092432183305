import fc from "fast-check";
import { expect, test } from "vitest";
import { MarkdownBlocks } from "../../../console/content/markdown-blocks.ts";

const BLOCKS = [
  "# Title",
  "Some **bold** words.",
  "- one\n- two",
  "1. first\n\n   more of it\n2. second",
  "```js\nlet a;\n\nlet b;\n```",
  "> quoted",
  "| a | b |\n|---|---|\n| 1 | 2 |",
  "Windows\r\nlines",
];

const outline = (tokens) =>
  tokens.filter(({ type }) => type !== "space").map(({ type, raw }) => [type, raw.trim()]);

test("however the text arrives, it ends as the same blocks as if parsed whole", () => {
  const documents = fc.array(fc.constantFrom(...BLOCKS), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(documents, fc.integer({ min: 1, max: 30 }), (parts, stride) => {
      const text = parts.join("\n\n");
      const blocks = new MarkdownBlocks();
      for (let end = 1; end < text.length; end += stride) blocks.growing(text.slice(0, end));
      expect(outline(blocks.growing(text))).toEqual(outline(blocks.finished(text)));
    }),
  );
});

test("a finished block is not parsed again, and an open mark is read as closed", () => {
  const blocks = new MarkdownBlocks();
  const [first] = blocks.growing("One.\n\nTwo.\n\nThree");
  const later = blocks.growing("One.\n\nTwo.\n\nThree **and a ha");
  expect(later[0]).toBe(first);
  expect(later.at(-1).tokens.at(-1)).toMatchObject({ type: "strong", text: "and a ha" });
});
