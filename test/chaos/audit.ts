import { isDeepStrictEqual } from "node:util";
import { isTurnEnd, textOf } from "../support/follower.ts";

/** Compares one session's transcript with what its person, its subscribers and its agents noted. */
export function audit({ person, stored, views, record, kills }, tally) {
  const note = (count, what) => tally.problem(count, `session ${person.id}: ${what}`);
  const refs = ofType(stored, "session_opened").map((event) => event.acp_session_ref);
  const agent = agentTurns(record.filter((entry) => refs.includes(entry.sessionId)));
  const victims = (epoch) =>
    kills.filter((it) => it.session_id === person.id && it.epoch === epoch).map((it) => it.victim);

  const indices = stored.map((event) => event.index);
  compare([...stored.keys()], indices, note, "the transcript's index");
  for (const view of views) auditView(view, stored, note);
  auditTurnOrder(stored, note);
  const turns = turnsOf(stored);
  for (const id of person.prompts) if (!turns.has(id)) note("lost", `accepted prompt ${id}`);
  for (const id of agent.keys()) if (!turns.has(id)) note("lost", `the request of turn ${id}`);
  for (const turn of turns.values()) {
    const subject = { ...turn, ran: agent.get(turn.id) ?? noRun(), victims: victims(turn.epoch) };
    const noteTurn = (count, what) => note(count, `turn ${turn.id}: ${what}`);
    auditEnding(subject, person, noteTurn);
    auditOutput(subject, noteTurn, tally);
    auditApprovals(subject, stored, person, noteTurn);
    tally.work(turn.end?.stop_reason === "cancelled" ? "turn_cancelled" : turn.end?.type);
  }
  tally.work("events", stored.length);
  tally.work("approvals", person.answers.size);
  tally.work("agent_starts", refs.length);
}

const ofType = (events, type) => events.filter((event) => event.type === type);
const noRun = () => ({ prompts: 0, cancels: 0, said: [], answers: [] });

/** What the agents received and emitted, by turn. */
function agentTurns(record) {
  const turns = new Map();
  const latest = new Map();
  for (const entry of record) {
    if (entry.method === "session/prompt") {
      const [{ id }] = JSON.parse(entry.params.prompt[0].text);
      if (!turns.has(id)) turns.set(id, noRun());
      turns.get(id).prompts += 1;
      latest.set(entry.pid, turns.get(id));
    } else if (entry.method === "session/cancel") latest.get(entry.pid).cancels += 1;
    else if (entry.said) latest.get(entry.pid).said.push(entry.said);
    else if (entry.answered) latest.get(entry.pid).answers.push(entry);
  }
  return turns;
}

/** Each turn's events, and its epoch: the one it was dispatched to, or whose start it waited for. */
function turnsOf(stored) {
  const turns = new Map();
  let starting = null;
  for (const event of stored) {
    if (event.type === "epoch_requested") starting = event.epoch;
    if (event.type === "session_opened") starting = null;
    if (!event.turn_id) continue;
    if (!turns.has(event.turn_id)) turns.set(event.turn_id, { id: event.turn_id, events: [] });
    const turn = turns.get(event.turn_id);
    turn.events.push(event);
    if (event.type === "turn_dispatched") turn.epoch = event.epoch;
    if (!isTurnEnd(event)) continue;
    turn.end = event;
    turn.epoch ??= starting;
  }
  return turns;
}

/** Notes each item of `actual` that is missing, extra or out of place. */
function compare(expected, actual, note, what) {
  const places = new Map();
  for (const [place, item] of expected.entries()) {
    places.set(item, [...(places.get(item) ?? []), place]);
  }
  let previous = -1;
  for (const item of actual) {
    const place = places.get(item)?.shift();
    if (place === undefined) note("repeated", `${what} ${item}`);
    else if (place < previous) note("reordered", `${what} ${item}`);
    previous = place ?? previous;
  }
  for (const [item, left] of places) for (const _ of left) note("lost", `${what} ${item}`);
}

function auditView(view, stored, note) {
  const indices = view.map((event) => event.index);
  compare([...stored.keys()], indices, note, "a subscriber's event");
  for (const event of view) {
    if (isDeepStrictEqual(event, stored[event.index])) continue;
    note("lost", `a subscriber saw what is not stored: ${JSON.stringify(event)}`);
  }
}

function auditTurnOrder(stored, note) {
  let open = null;
  for (const event of stored) {
    if (isTurnEnd(event) && event.turn_id === open) open = null;
    if (event.type !== "turn_dispatched") continue;
    if (open) note("reordered", `turn ${event.turn_id} was dispatched during turn ${open}`);
    open = event.turn_id;
  }
}

function auditEnding({ id, events, end, ran, victims }, person, note) {
  for (const type of ["request", "turn_dispatched", "turn_started", "cancel_requested"]) {
    if (ofType(events, type).length > 1) note("repeated", type);
  }
  if (events.filter(isTurnEnd).length > 1) note("repeated", "its end");
  if (ran.prompts > 1) note("run_twice", `the agent got it ${ran.prompts} times`);
  if (ran.cancels > 1) note("repeated", "its cancel");
  if (end?.type === "turn_failed" && victims.length === 0) note("failed_unharmed", end.message);
  if (end?.stop_reason === "end_turn" && ran.prompts === 0) note("lost", "it never ran");
  if (ofType(events, "notice").some(({ code }) => code === "cancel_ignored")) {
    note("lost", "its cancel");
  }
  const asked = ofType(events, "cancel_requested").length > 0;
  if (end?.stop_reason === "cancelled" && !asked) note("failed_unharmed", "nobody cancelled it");
  if (!end && person.cancels.has(id) && ran.cancels === 0) note("lost", "its accepted cancel");
}

function auditOutput({ events, end, ran, victims }, note, tally) {
  const seen = textOf(events).match(/\d+ |\[\w+\]|./gs) ?? [];
  // An agent notes a chunk just before it writes it. A keeper may die with any number unread.
  const unsent = victims.includes("keeper") ? ran.said.length : Math.min(victims.length, 1);
  const excused = end?.type === "turn_failed" ? unsent : 0;
  const due = ran.said.slice(0, Math.max(seen.length, ran.said.length - excused));
  compare(due, seen, note, "chunk");
  tally.work("chunks", seen.length);
  tally.work("chunks_unsent", ran.said.length - due.length);
}

function auditApprovals({ events, end, ran, victims }, stored, person, note) {
  const diedWaiting = end?.type === "turn_failed" && victims.length > 0;
  const calls = new Set();
  for (const { permission_id, tool_call } of ofType(events, "permission_asked")) {
    const what = `permission ${permission_id}`;
    const decisions = ofType(stored, "permission_decided")
      .filter((event) => event.permission_id === permission_id)
      .map((event) => event.option_id ?? "cancelled");
    const got = ran.answers.filter(({ call }) => call === tool_call.call_id);
    const accepted = person.answers.get(permission_id);
    if (calls.has(tool_call.call_id) || decisions.length > 1 || got.length > 1) {
      note("repeated", what);
    }
    calls.add(tool_call.call_id);
    if (accepted && decisions[0] !== accepted) note("lost", `the answer to ${what}`);
    if (got.length > 0 ? got[0].answered !== decisions[0] : !diedWaiting) {
      note("lost", `${what} was decided ${decisions[0]}, and the agent got ${got[0]?.answered}`);
    }
  }
  for (const { call } of ran.answers) if (!calls.has(call)) note("lost", `the question ${call}`);
}
