import { afterEach, beforeEach, expect, test } from "vitest";
import { CATALOGUE } from "../../../shared/catalogue.ts";
import { KEY } from "../agents.ts";
import { agent, harness, Rig } from "../rig.ts";

let rig;

beforeEach(() => {
  rig = new Rig();
  const accounts = { work: { env: { [agent.keyVariable]: "WORK_KEY" } } };
  return rig.start({ env: { WORK_KEY: KEY }, accounts });
});
afterEach(() => rig.stop());

test("without credentials, says how to log in, and the same session works after a login", async () => {
  const session = await rig.session();
  const refused = rig.model.task();
  const end = await rig.turn(session, refused);
  expect(end).toMatchObject({ type: "turn_failed", code: "auth_required" });
  expect(refused.requests).toEqual([]);
  expect(end.message).toContain(`\`${CATALOGUE.get(harness).login}\``);
  await session.becomes({ state: "dormant" });

  rig.writeHome(agent.loginFiles(rig.model.url));
  const task = rig.model.task();
  expect(await rig.turn(session, task)).toMatchObject({
    stop_reason: "end_turn",
    text: task.answer,
  });
});

test("takes its key from an account", async () => {
  const task = rig.model.task();
  const end = await rig.turn(await rig.session({ account: "work" }), task);
  expect(end).toMatchObject({ stop_reason: "end_turn", text: task.answer });
});
