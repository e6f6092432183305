import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { signal } from "../../../runner/system/processes.ts";
import { script } from "../../support/follower.ts";
import { Stack } from "../../support/stack.ts";

let stack;
beforeEach(async () => {
  stack = await Stack.start();
});
afterEach(() => stack.stop());

/** Copies the server's objects. Returns how to put them back, and follow a session from its start. */
async function backUp() {
  const [objects, copy] = [join(stack.data, "server/objects"), join(stack.root, "backup")];
  await stack.killServer();
  cpSync(objects, copy, { recursive: true });
  await stack.startServer();
  return async (session) => {
    session.subscription.close();
    await stack.killServer();
    rmSync(objects, { recursive: true });
    cpSync(copy, objects, { recursive: true });
    await stack.startServer();
    return stack.follow(session.id);
  };
}

/** Holds a keeper back from dialling until `work` is done. */
async function withKeeperAsleep(session, work) {
  const keeper = stack.keeperOf(session);
  signal(keeper, "SIGSTOP");
  return work().finally(() => signal(keeper, "SIGCONT"));
}

const prompts = (session) =>
  stack.received(session, "session/prompt").map(({ params }) => params.prompt[0].text);

test.each([
  ["is behind the keeper's cursor", 0],
  ["has since grown past the keeper's cursor", 30],
])("a restored session that %s says so, and takes the next prompt", async (_, renames) => {
  const before = await stack.session();
  await before.turn("One");
  const restore = await backUp();
  await before.turn("Two");
  const [session, turn] = await withKeeperAsleep(before, async () => {
    const restored = await restore(before);
    for (let n = 0; n < renames; n += 1) await stack.client.update(before.id, { title: `${n}` });
    return [restored, await restored.send("Three")];
  });
  expect(await session.ends(turn)).toMatchObject({ text: "You said: Three" });
  expect(session.all("notice")).toMatchObject([{ code: "restored_backup" }]);
  expect(prompts(session)).toEqual(["One", "Two", "Three"]);
});

test("a prompt that was queued in the backup, and has run since, does not run again", async () => {
  const before = await stack.session();
  const gate = stack.barrier();
  const open = await before.send(script({ say: "Waiting." }, { barrier: gate.path }));
  const queued = await before.send("Queued", { when_busy: "queue" });
  await before.sees("delta");
  const restore = await backUp();
  gate.release();
  await before.ends(queued);
  const session = await restore(before);
  expect(await session.ends(open)).toMatchObject({ code: "interrupted" });
  expect((await session.ends(queued)).message).toContain("may already have run");
  await session.turn("Next");
  expect(prompts(session).slice(1)).toEqual(["Queued", "Next"]);
});

test("a backup from before the present keeper began takes a prompt, though it reuses that keeper's epoch", async () => {
  const before = await stack.session();
  const restore = await backUp();
  await before.turn("One");
  const [session, turn] = await withKeeperAsleep(before, async () => {
    const restored = await restore(before);
    await restored.until(async () => (await stack.client.describe()).runners[0].online);
    const sent = await restored.send("Two");
    // This answer comes after the runner has been told to start the epoch.
    await stack.client.update(before.id, { title: "Restored" });
    await stack.client.browse((await restored.summary()).runner);
    return [restored, sent];
  });
  expect(await session.ends(turn)).toMatchObject({ text: "You said: Two" });
});
