import { evictDurableObject } from "cloudflare:test";
import { expect, test } from "vitest";
import { digestOf } from "../../shared/tokens.ts";
import { eventually } from "../support/eventually.ts";
import { dial, expectRefusal, ok, sessionObject } from "./support/api.ts";
import { Machine } from "./support/machine.ts";

const SALVAGE = { type: "hello", after: -1, needs_setup: false, heartbeat_ms: 1000, salvage: true };
const OTHER_DIGEST = "0".repeat(64);
const dialAs = (machine, query = "") => dial(`/link/runner?protocol=1${query}`, machine);

/** The answer to a runner that speaks for this keeper as for a dead one. */
async function salvage(keeper) {
  const peer = await keeper.dial();
  peer.send(SALVAGE);
  const answer = await peer.until(() => peer.frames[0]);
  peer.close();
  return answer.error_type ?? answer.type;
}

async function claim({ machine, id }, digest) {
  const seen = machine.peer.all("claimed").length;
  machine.peer.send({ type: "claim", session_id: id, epoch: 1, digest });
  return (await machine.peer.until(() => machine.peer.all("claimed")[seen])).granted;
}

test("a second runner with the same token is told that it is a copy, and the first stays", async () => {
  const machine = await Machine.start();
  const answer = await dialAs(machine);
  expect(answer.status).toBe(409);
  expectRefusal(answer, 409, "Conflict", "copy", "--pair-anew");
  await machine.peer.settle();
  expect((await ok("GET", "")).runners).toMatchObject([{ online: true }]);
});

test("a runner whose old socket went silent is let in again", async () => {
  const machine = await Machine.start();
  machine.peer.onFrame = null;
  expect((await dialAs(machine)).status).toBe(101);
  await machine.peer.until(() => machine.peer.closed);
});

test("a runner that names the connection it has dropped does not wait for that to be asked", async () => {
  const machine = await Machine.start();
  await machine.disconnect();
  const connection = crypto.randomUUID();
  const first = await dialAs(machine, `&connection=${connection}`);
  first.send({ type: "hello", report: machine.report, heartbeat_ms: 600_000 });
  await first.gets("welcome");
  expect((await dialAs(machine, `&replaces=${connection}`)).status).toBe(101);
  await first.until(() => first.closed);
  expect(first.all("ask")).toEqual([]);
});

test("a salvage does not displace a linked keeper, and is taken once that has gone", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  expect(await salvage(keeper)).toBe("Conflict");
  expect(await keeper.complete(turn_id)).toMatchObject({ type: "ack" });
  expect(await session.events("epoch_ended")).toEqual([]);
  keeper.peer.close();
  await eventually(async () => (await salvage(keeper)) === "welcome");
});

test("a salvage is told to give up once the keeper has gone on pinging", async () => {
  const { session, keeper, turn_id } = await (await Machine.start()).working();
  await keeper.connect({ heartbeat_ms: 1000 });
  await eventually(async () => {
    await keeper.peer.settle();
    const answer = await salvage(keeper);
    expect(answer).not.toBe("welcome");
    return answer === "Fenced";
  });
  expect(await keeper.complete(turn_id)).toMatchObject({ type: "ack" });
  expect(await session.events("epoch_ended")).toEqual([]);
});

test("no claim and no decline ends an epoch whose keeper is linked", async () => {
  const machine = await Machine.start();
  const { session, keeper, turn_id } = await machine.working();
  machine.peer.send({ type: "decline", session_id: session.id, epoch: 1, message: "Full." });
  expect(await claim(session, OTHER_DIGEST)).toBe(false);
  expect(await session.events("epoch_ended")).toEqual([]);
  // A copy that has the epoch's record but not its keeper's mark would start a second keeper.
  expect(await claim(session, await digestOf(keeper.token))).toBe(false);
  expect(await keeper.complete(turn_id)).toMatchObject({ type: "ack" });
});

test("a machine that forgot a keeper is believed once that keeper's link turns out dead", async () => {
  const { session, keeper } = await (await Machine.start()).working();
  await claim(session, OTHER_DIGEST);
  expect(await session.events("epoch_ended")).toEqual([]);
  await evictDurableObject(sessionObject(session.id));
  keeper.peer.close();
  await eventually(async () => (await session.events("epoch_ended")).length > 0);
  expect(await session.events("turn_failed")).toMatchObject([{ code: "interrupted" }]);
});
