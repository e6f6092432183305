import fc from "fast-check";
import { disk } from "./disk.ts";
import { promptFor } from "./model-agent.ts";
import { look } from "./promises.ts";

const often = (weight, value) => ({ weight, arbitrary: fc.constant(value) });
const which = fc.nat(20);
/** Shorter than a heartbeat, longer than three, and longer than the platform retries an alarm. */
const ms = fc.oneof(often(8, 300), often(6, 3000), often(4, 9000), often(1, 150_000));
const object = fc.oneof(often(3, "session"), often(1, "operator"));
const role = fc.oneof(often(4, "keeper"), often(1, "runner"), often(2, "subscriber"));
const direction = fc.constantFrom("up", "down");
/** A number is that many full-sized chunks at once: enough for a snapshot, or for a new segment. */
const action = fc.oneof(often(600, "say"), often(160, "ask"), often(16, "60"), often(1, "420"));

/** Counted from the newest. */
const recent = (items, place) => items.at(-1 - (place % items.length));

const step = (weight, fields, take) => ({ weight, fields, take });

const onConnection = (weight, fields, harm) =>
  step(weight, { role, which, ...fields }, ({ network }, given) => {
    const connection = recent(network.of(given.role), given.which);
    if (connection) harm(connection, given);
  });

const BY_THE_PERSON = {
  prompt: step(
    24,
    {
      actions: fc.array(action, { minLength: 1, maxLength: 8 }),
      hangs: fc.oneof(often(8, false), often(1, true)),
      padding: fc.oneof(often(20, 0), often(1, 70_000)),
      whenBusy: fc.oneof(often(5, "queue"), often(2, "interrupt"), often(1, "refuse")),
    },
    ({ person }, { actions, hangs, padding, whenBusy }) =>
      person.prompt(promptFor(hangs ? [...actions, "hang"] : actions, padding), whenBusy),
  ),
  promptAgain: step(6, { which }, ({ person }, { which }) => {
    if (person.turns.length > 0) person.send(recent(person.turns, which));
  }),
  cancelOpen: step(3, {}, ({ person }) => person.cancel(null)),
  cancel: step(3, { which: fc.nat(3) }, ({ person, history }, { which }) => {
    const request = recent(history.ofType("request"), which);
    if (request) person.cancel(request.turn_id);
  }),
  answer: step(20, { option: fc.constantFrom("yes", "no") }, ({ person, history }, { option }) => {
    const question = history.ofType("permission_asked").at(-1);
    if (question) person.answer(question.permission_id, option);
  }),
  close: step(2, {}, ({ person }) => person.control("close")),
  // Nothing can be asked of an ended session, so this is made rarer than any weight can make it.
  end: step(
    1,
    { meant: fc.constantFrom(false, false, true) },
    ({ person }, { meant }) => meant && person.control("end"),
  ),
  // The keeper comes back with output for an epoch that may be over.
  stopUnheard: step(
    2,
    { action: fc.constantFrom("close", "close", "end") },
    (world, { action }) => {
      if (!world.machine.live.some(({ keeper }) => keeper.busy)) return;
      world.network.isolateMachine(1000);
      world.person.control(action);
    },
  ),
  look: step(5, {}, look),
  subscribe: step(3, { back: fc.option(fc.nat(20)) }, ({ person, history }, { back }) =>
    person.subscribe(back === null ? undefined : Math.max(0, history.state.head - back)),
  ),
  unsubscribe: step(2, {}, ({ person }) => person.unsubscribe()),
};

const IN_THE_NETWORK = {
  cut: onConnection(10, { told: fc.constantFrom("both", "client", "object") }, (it, { told }) =>
    it.cut(told),
  ),
  silence: onConnection(5, { direction }, (connection, { direction }) => {
    connection[direction].dead = true;
  }),
  stall: onConnection(4, { direction, ms }, (it, { direction, ms }) => it[direction].stall(ms)),
  repeat: onConnection(5, { direction }, (connection, { direction }) => {
    connection[direction].repeats += 3;
  }),
  isolateMachine: step(2, { ms }, (world, { ms }) => {
    world.network.isolateMachine(ms);
    world.clock.after(ms, () => look(world));
  }),
};

const ON_THE_SERVER = {
  hibernate: step(8, { object }, ({ server }, { object }) => server[object].hibernate()),
  crash: step(4, { object }, ({ server }, { object }) => server[object].crash()),
  crashAfterWrite: step(4, { object }, ({ server, clock }, { object }) =>
    server[object].storage.fates.push(() => clock.after(0, () => server[object].crash())),
  ),
  refuseWrite: step(7, { object }, (world, { object }) =>
    world.server[object].storage.fates.push(() => {
      world.saw("refused write");
      throw new Error("database or disk is full: SQLITE_FULL");
    }),
  ),
  unreachable: step(2, { object: fc.constantFrom("session", "operator"), ms }, (world, given) => {
    world.server[given.object].unreachableUntil = world.clock.now() + given.ms;
  }),
};

const ON_THE_MACHINE = {
  idleStop: step(2, {}, ({ machine }) => machine.live.at(-1)?.keeper.keeper.terminateIfIdle()),
  killRunner: step(2, { ms }, ({ machine }, { ms }) => machine.killRunner(ms)),
  killKeeper: step(2, {}, ({ machine }) => machine.killKeepers()),
  killAgent: step(2, {}, ({ machine }) => machine.killAgents()),
  losePower: step(1, { ms }, ({ machine }, { ms }) => machine.losePower(ms)),
  fillDisk: step(3, { ms }, ({ clock }, { ms }) => {
    disk.full = true;
    clock.after(ms, () => {
      disk.full = false;
    });
  }),
};

const STEPS = { ...BY_THE_PERSON, ...IN_THE_NETWORK, ...ON_THE_SERVER, ...ON_THE_MACHINE };

/** Something that happens, and the time that passes after it: often too little for a frame to land. */
export const anyStep = fc.oneof(
  ...Object.entries(STEPS).map(([name, { weight, fields }]) => ({
    weight,
    arbitrary: fc.record(
      {
        step: fc.constant(name),
        ...fields,
        thenMs: fc.oneof(fc.nat(40), fc.nat(400), fc.nat(1500), fc.nat(4000)),
      },
      { noNullPrototype: true },
    ),
  })),
);

export function take(world, given) {
  STEPS[given.step].take(world, given);
}
