import { expect, test } from "vitest";
import { styledRuns, terminalLines } from "../../../console/content/terminal-text.ts";

test("of a line that a progress bar redrew, the last drawing is kept", () => {
  expect(terminalLines("10%\r50%\r100%\r\ndone\r\n")).toEqual(["100%", "done"]);
});

test("colours become the theme's, and other escapes leave no trace", () => {
  const link = "\u001b]8;;https://example.com\u0007site\u001b]8;;\u0007";
  const runs = styledRuns(`\u001b[2K\u001b[1;92mok\u001b[0m ${link}\u001b[?25h`);
  expect(runs.map(({ text }) => text).join("")).toBe("ok site");
  expect(runs[0]).toEqual({ text: "ok", colour: "green", decorations: ["bold"] });
});
