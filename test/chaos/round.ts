import { setTimeout as sleep } from "node:timers/promises";
import { isTurnEnd } from "../support/follower.ts";
import { audit } from "./audit.ts";
import { Person } from "./person.ts";

/** Only a run that has already failed waits this long. Links retry at most ten seconds apart. */
const SETTLE_DEADLINE_MS = 60_000;
const GAP_MS = { least: 20, most: 400 };
/** On average. Without a pause between volleys, most faults would strike links that are already down. */
const FAULTS_PER_VOLLEY = 3;
const LONGEST_PAUSE_MS = 3000;

/**
 * New sessions work through `count` faults. Then the faults stop, so that none can shake loose what
 * another left stuck, and everything must finish by itself. Returns the transcripts.
 */
export async function playRound({ rig, faults, harnesses, count, diceFor, tally }) {
  const people = [];
  try {
    for (const harness of harnesses) {
      people.push(new Person(rig, await rig.stack.client.create({ harness }), diceFor(harness)));
    }
    const pace = diceFor("pace");
    for (let left = count; left > 0; ) {
      const struck = faults.strike();
      if (struck) left -= 1;
      await sleep(struck ? pace.between(GAP_MS.least, GAP_MS.most) : GAP_MS.least);
      if (struck && pace.chance(1 / FAULTS_PER_VOLLEY)) await outputFlows(people);
    }
    await faults.over();
    await finishTurns(people, tally);
    await closeSessions(rig, people, tally);
    const transcripts = {};
    for (const person of people) {
      transcripts[person.id] = await auditSession(rig, person, faults.kills, tally);
    }
    return transcripts;
  } finally {
    for (const person of people) person.leave();
  }
}

/** Waits for a condition, or for the deadline. The caller counts what is still amiss. */
async function settles(condition, deadlineMs = SETTLE_DEADLINE_MS) {
  const deadline = Date.now() + deadlineMs;
  while (!condition() && Date.now() < deadline) await sleep(50);
}

/** Waits until half of the sessions have shown new events. */
function outputFlows(people) {
  const lengths = () => people.map(({ followers }) => followers.at(-1).events.length);
  const before = lengths();
  const moving = () => lengths().filter((length, at) => length > before[at]).length;
  return settles(() => moving() >= people.length / 2, LONGEST_PAUSE_MS);
}

async function finishTurns(people, tally) {
  for (const person of people) person.stopPrompting();
  await settles(() => people.every((person) => person.done));
  for (const { id, prompts, followers } of people) {
    const ended = followers[0].events.filter(isTurnEnd).map((event) => event.turn_id);
    for (const turn of prompts) {
      if (!ended.includes(turn)) tally.problem("stuck", `session ${id}: turn ${turn}`);
    }
  }
}

async function closeSessions(rig, people, tally) {
  for (const { id } of people) {
    rig.stack.client.close(id).catch((error) => tally.problem("error", `close: ${error.message}`));
  }
  await settles(() => rig.offspring().length + rig.unsettledEpochs().length === 0);
  for (const { pid } of rig.offspring()) tally.problem("stray", `process ${pid}`);
  for (const name of rig.unsettledEpochs()) tally.problem("unsettled", `${name}, on the machine`);
}

async function auditSession(rig, person, kills, tally) {
  const replay = rig.stack.follow(person.id);
  const stored = await replay.stored();
  const followers = [...person.followers, replay];
  await settles(() => followers.every(({ events }) => events.at(-1)?.index >= stored.at(-1).index));
  replay.subscription.close();
  const views = followers.map(({ events }) => events);
  audit({ person, stored, views, record: rig.stack.record(person.harness), kills }, tally);

  const { state, activity } = await replay.summary();
  if (state !== "dormant" || activity !== "idle") {
    tally.problem("unsettled", `session ${person.id} is ${state} and ${activity} after its close`);
  }
  for (const refusal of person.refusals) tally.problem("error", refusal);
  tally.work("sessions");
  return stored;
}
