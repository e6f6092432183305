import { expect, test } from "vitest";
import { rowsOf } from "../../../console/transcript/rows.ts";
import { EMPTY_CONVERSATION, foldConversation } from "../../../shared/session/conversation.ts";

function fold(...bodies) {
  const events = bodies.map((body, index) => ({ index, turn_id: "t", ...body }));
  return foldConversation(EMPTY_CONVERSATION, events);
}

const call = (call_id, status = "completed") => ({ type: "tool_call", call_id, status });
const say = (text) => ({ type: "delta", text });
const options = [{ option_id: "yes", name: "Yes", kind: "allow_once" }];
const ask = (call_id) => ({
  type: "permission_asked",
  permission_id: call_id,
  tool_call: { call_id },
  options,
});

const keys = ({ items }, open = false) => rowsOf(items, () => open).map(({ key }) => key);

test("a run of calls folds, except those still under way", () => {
  const view = fold(call("a"), call("b", "in_progress"), call("c"), say("So."));
  expect(keys(view)).toEqual(["group-0", "tool-1", "answer-3"]);
  expect(keys(view, true)).toEqual(["group-0", "tool-0", "tool-1", "tool-2", "answer-3"]);
});

test("a pending approval stands last and outside any fold, then joins its call", () => {
  const asking = [call("a", "pending"), ask("a"), call("b"), call("c"), call("d"), say("So.")];
  expect(keys(fold(...asking))).toEqual(["group-2", "answer-5", "permission-1"]);

  const decided = {
    type: "permission_decided",
    permission_id: "a",
    option_id: "yes",
    by: "operator",
  };
  const rows = rowsOf(fold(...asking, decided).items, () => true);
  expect(rows[1]).toMatchObject({ key: "tool-0", decision: { option: options[0] } });
  expect(rows.map(({ key }) => key)).not.toContain("permission-1");
});

test("withdrawing a queued prompt does not cut the answer being streamed", () => {
  const view = fold(
    say("One "),
    { type: "request", turn_id: "queued" },
    { type: "cancel_requested", turn_id: "queued" },
    { type: "turn_completed", turn_id: "queued", stop_reason: "cancelled" },
    say("answer."),
  );
  expect(view).toMatchObject({ items: [{ text: "One answer." }], queued: [] });
});
