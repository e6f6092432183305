import { expect, test } from "vitest";
import { Output } from "../../../cli/output/terminal.ts";
import { Approvals } from "../../../cli/session/approvals.ts";
import { Printer } from "../../../cli/session/printer.ts";

test("a denied call gets no tick, though the agent calls it completed", () => {
  let printed = "";
  const output = new Output({
    write(text) {
      printed += text;
    },
  });
  const printer = new Printer({ answer: output, aside: output, prompts: false });
  const call = { call_id: "c", name: "rm -rf build" };
  const options = [{ option_id: "no", name: "No", kind: "reject_once" }];
  for (const event of [
    { type: "tool_call", ...call, status: "pending" },
    { type: "permission_asked", permission_id: "p", tool_call: call, options },
    { type: "permission_decided", permission_id: "p", option_id: "no", by: "operator" },
    { type: "tool_call", call_id: "c", status: "completed" },
  ]) {
    printer.print({ turn_id: "t", ...event });
  }
  expect(printed).toBe("Denied: rm -rf build\n✗ rm -rf build (denied)\n");
});

/** How many elements are in the arrays that `run` searches or copies. */
function elementsVisited(run) {
  const names = ["find", "findLast", "findIndex", "filter", "some", "slice", "concat"];
  const originals = names.map((name) => [name, Array.prototype[name]]);
  let visited = 0;
  for (const [name, original] of originals) {
    Array.prototype[name] = function (...args) {
      visited += this.length;
      return original.apply(this, args);
    };
  }
  try {
    run();
  } finally {
    for (const [name, original] of originals) Array.prototype[name] = original;
  }
  return visited;
}

test("twice as many tool calls in a turn take twice the work", () => {
  function workFor(calls) {
    const output = new Output({ write() {} });
    const printer = new Printer({ answer: output, aside: output, prompts: false });
    const approvals = new Approvals(null, "s", printer, output);
    return elementsVisited(() => {
      for (let at = 0; at < calls; at += 1) {
        const call = { type: "tool_call", turn_id: "t", call_id: `c${at}`, status: "completed" };
        printer.print(call);
        approvals.note(call);
      }
    });
  }
  expect(workFor(400) / workFor(200)).toBeCloseTo(2, 1);
});
