import fc from "fast-check";
import { expect, test } from "vitest";
import { Masker } from "../../runner/keeper/masker.ts";
import { Reporter } from "../../runner/keeper/reporter.ts";

const SECRET = "sk-sk-secret";

test("streamed text is masked the same wherever it is split, and none of it is lost", () => {
  const words = fc.array(fc.constantFrom(SECRET, "s", "sk-", "sk-sk-s", " ", "secret"));
  fc.assert(
    fc.property(words, fc.integer({ min: 1, max: 15 }), (parts, size) => {
      const entries = [];
      const reporter = new Reporter(new Masker([SECRET]), (entry) => entries.push(entry));
      const whole = parts.join("");
      reporter.startTurn("t", "");
      for (let at = 0; at < whole.length; at += size)
        reporter.text("delta", whole.slice(at, at + size));
      reporter.endTurn({ type: "turn_completed", turn_id: "t", stop_reason: "end_turn" });
      expect(entries.map(({ text }) => text ?? "").join("")).toBe(
        whole.replaceAll(SECRET, "[masked]"),
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a secret is masked at any depth, and one that contains another is masked whole", () => {
  const masker = new Masker([SECRET, `${SECRET}-longer`]);
  expect(masker.value({ a: [{ b: `${SECRET}-longer!` }], n: 1 })).toEqual({
    a: [{ b: "[masked]!" }],
    n: 1,
  });
});

test.each([
  [3, "sk-[masked]!"],
  [10, "[masked]!"],
])("a secret that a tool's update interrupts after %i characters is still masked", (at, shown) => {
  const entries = [];
  const reporter = new Reporter(new Masker([SECRET]), (entry) => entries.push(entry));
  reporter.startTurn("t", "");
  reporter.text("delta", SECRET.slice(0, at));
  reporter.event({ type: "tool_call", turn_id: "t", call_id: "c", input: { [SECRET]: 1 } });
  reporter.text("delta", `${SECRET.slice(at)}!`);
  expect(entries.map(({ text }) => text ?? "").join("")).toBe(shown);
  expect(entries.find(({ input }) => input).input).toEqual({ "[masked]": 1 });
});
