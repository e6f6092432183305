import fc from "fast-check";

export const numbered = (bodies) => bodies.map((body, index) => ({ index, at: "", ...body }));

const OPTIONS = [{ option_id: "yes", name: "Yes", kind: "allow_once" }];
const text = fc.constantFrom("a", "b", "c");
const id = fc.constantFrom("1", "2", "3", "4", "5", "6");
const body = (type, fields = {}, optional = {}) =>
  fc.record(
    { type: fc.constant(type), ...fields, ...optional },
    { requiredKeys: ["type", ...Object.keys(fields)], noNullPrototype: true },
  );

const update = {
  status: fc.constantFrom("pending", "completed"),
  unfinished: fc.constant(true),
  name: text,
  output_append: text,
};
const cutOutput = { output: text, blobs: id.map((blob_id) => [{ path: "output", blob_id }]) };
const output = fc.oneof(
  { weight: 5, arbitrary: body("delta", { text }) },
  { weight: 3, arbitrary: body("tool_call", { call_id: id }, { ...update, output: text }) },
  body("tool_call", { call_id: id, ...cutOutput }, update),
  body("thought", { text }),
  { weight: 2, arbitrary: body("plan", { entries: fc.array(text, { maxLength: 2 }) }) },
  body("permission_asked", { permission_id: id, options: fc.constant(OPTIONS) }),
  body("permission_decided", { permission_id: id, option_id: fc.constantFrom("yes", null) }),
  body("usage", { context: fc.option(text, { freq: 2 }), cost: fc.option(text, { freq: 2 }) }),
  fc
    .constantFrom("notice", "image", "raw", "conversation_cleared", "history_copied")
    .map((type) => ({ type })),
);
const MOVES = ["request", "dispatch", "start", "stop", "end", "end", "withdraw", "close", "fail"];

/** Turns are queued, run one at a time and end once, as on a server. Output is in any order. */
function play(moves) {
  const events = [];
  const queue = [];
  let running = null;
  const add = (type, turn_id, more) => turn_id && events.push({ type, turn_id, ...more });
  for (const [at, move] of moves.entries()) {
    if (move.type) events.push({ ...move, turn_id: running });
    if (move === "request") {
      queue.push(`turn ${at}`);
      add("request", queue.at(-1));
    }
    if (move === "dispatch" && !running) {
      running = queue.shift() ?? null;
      add("turn_dispatched", running);
    }
    if (move === "start") add("turn_started", running);
    if (move === "stop") add("cancel_requested", running);
    if (move === "fail") add("turn_failed", queue.shift());
    if (move === "end") {
      add("turn_completed", running);
      running = null;
    }
    if (move === "withdraw" || move === "close") {
      add("cancel_requested", queue.at(-1), move === "close" && { cause: "close" });
      add("turn_completed", queue.pop());
    }
  }
  return numbered(events);
}

const move = fc.oneof(output, fc.constantFrom(...MOVES, "request", "dispatch", "dispatch"));
export const transcripts = fc.array(move, { maxLength: 120, size: "max" }).map(play);

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
const call = (n, status) => ({ type: "tool_call", call_id: `call ${n}`, status });
const say = { type: "delta", text: "word " };
const turn = (turn_id, bodies) =>
  [{ type: "request" }, { type: "turn_dispatched" }, ...bodies, { type: "turn_completed" }].map(
    (each) => ({ ...each, turn_id }),
  );
const oneTurn = (make) => (count) => numbered(turn("t", times(count, make)));

/** Each makes a transcript whose length is in proportion to its argument. */
export const LONG_TRANSCRIPTS = {
  "tool calls": oneTurn((n) => [call(n, "pending"), call(n, "completed")]),
  "overlapping calls under a changing plan": oneTurn((n) => [
    call(n + 1, "pending"),
    { type: "plan", entries: [n] },
    call(n, "completed"),
  ]),
  approvals: oneTurn((n) => [
    { type: "permission_asked", permission_id: n, options: OPTIONS },
    { type: "permission_decided", permission_id: n, option_id: "yes" },
  ]),
  "the words of one answer": oneTurn(() => [say, { type: "usage", context: null, cost: null }]),
  "the lines of one command": oneTurn(() => [{ ...call(0), output_append: "line\n" }]),
  "short turns": (count) => numbered(times(count, (n) => turn(`turn ${n}`, [say]))),
};
