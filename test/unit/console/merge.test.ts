import { expect, test } from "vitest";
import { merge } from "../../../console/session/merge.ts";

test.each([
  ["changes to neighbouring lines are joined", "a\nb", "A\nb", "a\nB", "A\nB"],
  ["a line added after one that was changed is kept", "a", "A", "a\nb", "A\nb"],
  ["a line added before one that was changed is kept", "a", "A", "z\na", "z\nA"],
  ["a change that both made is made once", "a\nb\nc", "a\nx\nb\nc", "a\nx\nb\nC", "a\nx\nb\nC"],
  [
    "a change stays on its own line among lines alike",
    "x\nx\nx",
    "x\nx\ny",
    "z\nx\nx\nx",
    "z\nx\nx\ny",
  ],
  ["two changes to one line collide", "a\nb", "A\nb", "á\nb", null],
  ["a change to a line that was removed collides", "a\nb\nc\nd", "a\nd", "a\nb\nC\nd", null],
  ["two additions at one place collide", "a\nb", "a\nx\nb", "a\ny\nb", null],
])("%s", (_, base, theirs, mine, merged) => {
  expect([merge(base, theirs, mine), merge(base, mine, theirs)]).toEqual([merged, merged]);
});
