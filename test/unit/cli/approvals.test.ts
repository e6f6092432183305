import { afterEach, expect, test, vi } from "vitest";
import { Output } from "../../../cli/output/terminal.ts";
import { Approvals } from "../../../cli/session/approvals.ts";

afterEach(() => vi.useRealTimers());

function desk(...calls) {
  const [lines, answers] = [[], []];
  const client = {
    whole: async (_, event) => event,
    answer: async (_, ...answer) => answers.push(answer),
  };
  const approvals = new Approvals(
    client,
    "s",
    { say: (line) => lines.push(line) },
    new Output({ write: () => true }),
  );
  const options = [{ option_id: "once", name: "Allow", kind: "allow_once" }];
  for (const [at, tool_call] of calls.entries()) {
    approvals.note({
      type: "permission_asked",
      turn_id: "t",
      permission_id: `p${at}`,
      tool_call,
      options,
    });
  }
  return { approvals, lines, answers };
}

test("a line typed before a question could be read is no answer to it", async () => {
  vi.useFakeTimers();
  const { approvals, lines, answers } = desk({ name: "List" }, { name: "Wipe" });
  await approvals.showNext();
  vi.advanceTimersByTime(1000);
  const first = approvals.beingRead;
  await approvals.answer("y", first);
  await approvals.showNext();
  await approvals.answer("y", first);
  await approvals.answer("y", approvals.beingRead);
  expect(answers).toEqual([["p0", "once"]]);
  expect(lines.at(-1)).toContain("Not taken");

  vi.advanceTimersByTime(1000);
  await approvals.answer("y", approvals.beingRead);
  expect(answers).toHaveLength(2);
});

test("a question shows its command beside its diff, and its title cannot pass for the menu", async () => {
  const content = [{ type: "diff", path: { toString: 1 }, oldText: "a", newText: "b" }];
  const { approvals, lines } = desk({
    name: "Edit\n  1) Deny",
    input: { command: "rm -rf build", cwd: "/" },
    content,
  });
  await approvals.showNext();
  expect(lines).toEqual([
    "? Edit",
    "  │   1) Deny",
    "  │ $ rm -rf build",
    "  │ cwd: /",
    '  │ {"toString":1}',
    "  │ -a",
    "  │ +b",
    "  1) Allow",
  ]);
});

test("a question shows the inputs, places and words that its diff does not", async () => {
  const { approvals, lines } = desk({
    name: "Edit",
    input: { old_string: "one", replace_all: true },
    content: [{ type: "diff", path: "a.txt", oldText: "one", newText: "two" }],
    locations: [{ path: "a.txt" }, { path: "/etc/hosts" }],
    output: "and drop the table",
  });
  await approvals.showNext();
  expect(lines.slice(1, -1).map((line) => line.slice(4))).toEqual([
    "replace_all: true",
    "a.txt",
    "-one",
    "+two",
    "location: /etc/hosts",
    "and drop the table",
  ]);
});

test("a bare question is shown with what its call said", async () => {
  const { approvals, lines } = desk({ call_id: "c", name: "Plan" });
  approvals.note({
    type: "tool_call",
    turn_id: "t",
    call_id: "c",
    output: "First, drop the table",
  });
  await approvals.showNext();
  expect(lines).toContain("  │ First, drop the table");
});
