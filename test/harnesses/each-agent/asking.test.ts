import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { traitsOf } from "../../../shared/catalogue.ts";
import { agent, harness, Rig, TURN_DEADLINE_MS } from "../rig.ts";

const rig = new Rig();
const { model, stack } = rig;

beforeAll(() => rig.start());
afterAll(() => rig.stop());

const ACTIONS = {
  command: ({ name }) => agent.shell(`touch ${name}`),
  edit: ({ path }) => agent.write(path, "hello\n"),
  ...(agent.plainShell && { "sandboxed command": ({ name }) => agent.plainShell(`touch ${name}`) }),
};

/** Whether the action happens when nobody answers. */
async function happens(session, action) {
  const file = rig.newFile();
  const task = model.task(ACTIONS[action](file));
  await session.ends(await session.send(task.prompt), TURN_DEADLINE_MS);
  expect(task.requests).not.toEqual([]);
  return existsSync(file.path);
}

const modeOf = async (session) =>
  (await session.summary()).config_options.find(({ id }) => id === "mode").current_value;

test.for(traitsOf(harness).askingModes ?? [])(
  "in the mode %s, `deny` stops a command and an edit, whatever a classifier would say",
  async (mode) => {
    const session = await rig.session({ permissions: "deny", config: { mode } });
    for (const action of Object.keys(ACTIONS))
      expect(await happens(session, action), action).toBe(false);
    await stack.client.close(session.id);
    expect(await happens(session, "command"), "after a restart").toBe(false);
    await stack.client.close(session.id);
  },
);

if (agent.askingMode) {
  test("a mode in which it does not ask is not brought back by loading its conversation", async () => {
    const session = await rig.session({ config: { mode: agent.otherMode } });
    await rig.turn(session, model.task());
    await stack.client.close(session.id);
    await stack.client.update(session.id, { permissions: "deny" });
    expect([await happens(session, "command"), await happens(session, "edit")]).toEqual([
      false,
      false,
    ]);
    await stack.client.close(session.id);
  });
} else {
  test("acts unasked, as the catalogue says", async () => {
    expect(traitsOf(harness).neverAsks).toBe(true);
    expect(await happens(await rig.session(), "command")).toBe(true);
  });
}

if (agent.classifierMode) {
  test("the scripted classifier does pass a command, in the mode that is meant to consult it", async () => {
    const session = await rig.session({ config: { mode: agent.classifierMode } });
    expect(await happens(session, "command")).toBe(true);
    expect(session.all("permission_asked")).toEqual([]);
  });
}

if (agent.modeAfterAlways) {
  test("allowing all edits shows as the mode that it is, and `deny` then makes it ask again", async () => {
    const session = await rig.session();
    await rig.turn(session, model.task(ACTIONS.edit(rig.newFile())), () => "allow_always");
    expect(await modeOf(session)).toBe(agent.modeAfterAlways);
    await stack.client.configure(session.id, "model", agent.model.value);
    expect(await modeOf(session)).toBe(agent.modeAfterAlways);
    expect(await happens(session, "edit")).toBe(true);

    await stack.client.update(session.id, { permissions: "deny" });
    expect(await happens(session, "edit")).toBe(false);
    expect(await modeOf(session)).toBe(agent.askingMode);
  });
}
