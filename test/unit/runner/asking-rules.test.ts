import { expect, test } from "vitest";
import { askingRules } from "../../../runner/acp/asking-rules.ts";

/** The last match wins, so the order is part of the result. */
const forBash = (own) =>
  Object.entries(askingRules(own, ["bash"])["bas?"]).map((it) => it.join(" = "));

test("with no rules of the person's, each tool asks", () => {
  expect(askingRules(undefined, ["edit", "bash"])).toEqual({
    "edi?": { "*": "ask" },
    "bas?": { "*": "ask" },
  });
});

test.for([
  ["a denied tool stays denied", { bash: "deny" }, ["* = deny"]],
  ["so does one denied by a wildcard", { "*": "deny", read: "allow" }, ["* = deny"]],
  ["an allowed tool asks", { "*": "deny", bash: "allow" }, ["* = ask"]],
  ["another tool's rules do not count", { bash_history: "deny", "b.sh": "deny" }, ["* = ask"]],
  ["a denied pattern stays denied", { bash: { "rm *": "deny" } }, ["* = ask", "rm * = deny"]],
  [
    "an exception to a denial asks",
    { bash: { "*": "deny", "git *": "allow" } },
    ["* = deny", "git * = ask"],
  ],
  [
    "a later denial of everything stays last",
    { bash: { "git *": "allow" }, "*": "deny" },
    ["git * = ask", "* = deny"],
  ],
  ["a hidden action denies", { bash: { "*secret*": "***" } }, ["* = ask", "*secret* = deny"]],
])("%s", ([, own, rules]) => {
  expect(forBash(own)).toEqual(rules);
});
