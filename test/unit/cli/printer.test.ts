import { expect, test } from "vitest";
import { Output } from "../../../cli/output/terminal.ts";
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
