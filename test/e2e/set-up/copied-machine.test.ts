import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { savedIdentity } from "../../../runner/config/identity.ts";
import { EpochDir } from "../../../runner/epochs/epoch-dir.ts";
import { runnerPaths } from "../../../runner/system/data-dir.ts";
import { eventually } from "../../support/eventually.ts";
import { script } from "../../support/follower.ts";
import { OWNER_TOKEN, Stack } from "../../support/stack.ts";

let stack;
let copy;

beforeEach(async () => {
  stack = await Stack.start({ config: { timeouts: { heartbeat_seconds: 1 } } });
  copy = runnerPaths(stack.folder("copy"));
});
afterEach(() => stack.stop());

function copyData() {
  cpSync(stack.paths.root, copy.root, { recursive: true, verbatimSymlinks: true });
  rmSync(copy.lock);
}

/** On another machine none of the original's processes exists. */
function cloneMachine() {
  copyData();
  for (const dir of EpochDir.all(copy.epochs)) {
    dir.saveRecord({ ...dir.record(), mark: crypto.randomUUID() });
    dir.noteProcesses([]);
    rmSync(join(dir.path, "keeper"));
    symlinkSync(JSON.stringify({ pid: 1, started: "elsewhere" }), join(dir.path, "keeper"));
  }
}

const startCopy = (...more) =>
  stack.cli(["runner", "--data", stack.folder("copy"), "--config", stack.configFile, ...more], {
    env: { LONGLINE_TOKEN: OWNER_TOKEN },
  });

async function midTurn() {
  const [session, barrier] = [await stack.session(), stack.barrier()];
  const turn = await session.send(script({ say: "a" }, { barrier: barrier.path }, { say: "b" }));
  await session.sees("delta");
  return async () => {
    barrier.release();
    expect(await session.ends(turn)).toMatchObject({ type: "turn_completed", text: "ab" });
    return session;
  };
}

test("a runner from a copied data directory is told so, and can pair as a machine of its own", async () => {
  const finish = await midTurn();
  copyData();
  const refused = startCopy();
  await refused.prints(/copy.*--pair-anew/);
  expect(await refused.exited).toBe(1);

  const paired = startCopy("--pair-anew");
  await paired.prints(/Connected to/);
  const [original, { id, known_as }] = [stack.paths.identity, copy.identity].map(savedIdentity);
  expect(known_as).toEqual([id]);
  expect((await stack.client.describe()).runners).toMatchObject([
    { id: original.id, online: true },
    { id, online: true },
  ]);
  expect(stack.runner.output.match(/Connected to/g)).toHaveLength(1);

  const session = await finish();
  await eventually(() => stack.keeperOf(session).idle);
  await paired.kill("SIGTERM");
  expect(paired.output).not.toContain("idle agent");
});

test("a service that is a copy waits without dialling, and ends once it has been paired anew", async () => {
  copyData();
  const service = startCopy("--service");
  await service.prints(/copy.*--pair-anew/);
  await startCopy("--pair-anew").prints(/Connected to/);
  expect(await service.exited).toBe(0);
  expect(service.output).not.toMatch(/Connected to|Trying again/);
});

test("a clone that connects while the original's runner is stopped leaves its turn running", async () => {
  const finish = await midTurn();
  await stack.runner.kill();
  cloneMachine();
  await startCopy().prints(/Connected to/);
  await eventually(() => EpochDir.all(copy.epochs).length === 0);
  expect(readFileSync(join(copy.root, "runner.log"), "utf8")).toContain("salvaging");
  await finish();
});
