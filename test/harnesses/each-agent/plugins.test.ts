import { afterEach, expect, test } from "vitest";
import { bare, skill, variable, writeTree } from "../../support/plugin-files.ts";
import { Rig, TURN_DEADLINE_MS } from "../rig.ts";
import { wordsOf } from "../scripted-model.ts";

const rig = new Rig();
afterEach(() => rig.stop());

/** Runs a command whose input is a task, and returns what the model was sent for it. */
async function sentFor(session, command) {
  const task = rig.model.task();
  const end = await session.ends(await session.send(task.prompt, { command }), TURN_DEADLINE_MS);
  expect(end).toMatchObject({ type: "turn_completed", text: expect.stringContaining(task.answer) });
  return task.requests.flatMap(({ messages }) => messages.map(wordsOf)).join("\n");
}

test("runs a plugin's command and a project's skill, and lists each skill once", async () => {
  await rig.start();
  const { stack } = rig;
  const command = `Consult ${variable("CLAUDE_PLUGIN_ROOT")}/almanac, then: $ARGUMENTS`;
  const source = writeTree(stack.folder("plugin"), bare("tides", { "commands/next.md": command }));
  const [runner] = (await stack.client.describe()).runners;
  const { path } = await stack.client.plugins.install(runner.id, { source });
  writeTree(stack.workspace, {
    ".agents/skills/mooring/SKILL.md": skill("mooring"),
    ".claude/skills/anchoring/SKILL.md": skill("anchoring"),
  });

  const session = await rig.session();
  await stack.client.resume(session.id);
  expect(await sentFor(session, "tides:next")).toContain(`Consult ${path}/almanac, then: Do task-`);

  const listed = () => session.all("available_commands").at(-1).commands;
  await session.until(() => listed().some(({ source }) => !source), "the agent's own commands");
  for (const name of ["mooring", "anchoring"]) {
    const offered = listed().filter((it) => it.name.endsWith(name));
    expect(offered).toHaveLength(1);
    expect(await sentFor(session, offered[0].name), name).toContain(`Do as ${name} says.`);
  }
});
