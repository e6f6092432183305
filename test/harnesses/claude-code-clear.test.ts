import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EMPTY_CONVERSATION, foldConversation } from "../../shared/session/conversation.ts";
import { agent, Rig, TURN_DEADLINE_MS } from "./rig.ts";

const rig = new Rig();
const { model, stack } = rig;

beforeAll(() => rig.start({ also: ["codex"] }));
afterAll(() => rig.stop());

const clear = async (session) => session.ends(await session.send("/clear"), TURN_DEADLINE_MS);

/** Which of these earlier tasks the model is shown at the session's next prompt. */
async function remembered(session, ...earlier) {
  const task = model.task();
  expect(await rig.turn(session, task)).toMatchObject({ text: task.answer });
  const shown = JSON.stringify(task.requests.at(-1).messages);
  return earlier.map(({ answer }) => shown.includes(answer));
}

test("after /clear, a restart and each kind of fork know only what came after it", async () => {
  const session = await rig.session();
  const [before, after] = [model.task(), model.task()];
  await rig.turn(session, before);
  const { turn_id } = await clear(session);
  await rig.turn(session, after);

  const { items } = foldConversation(EMPTY_CONVERSATION, session.events);
  const shown = items.filter((item) => item.turn_id === turn_id).map(({ kind }) => kind);
  expect(shown).toEqual(["prompt", "cleared", "end"]);

  const fork = async (body) =>
    stack.follow((await stack.client.library.fork(session.id, body)).session_id);
  const [own, recapped, cut] = [
    await fork({}),
    await fork({ harness: "codex" }),
    await fork({ turn_index: 0 }),
  ];
  expect(await own.sees("history_copied")).toMatchObject({ handover: "agent_fork" });
  expect(await remembered(own, before, after)).toEqual([false, true]);
  expect(await remembered(recapped, before, after)).toEqual([false, true]);
  expect(await remembered(cut, before, after)).toEqual([true, false]);

  await stack.client.close(session.id);
  expect(await remembered(session, before, after)).toEqual([false, true]);
  expect([session, own].map((it) => it.all("conversation_cleared").length)).toEqual([1, 1]);
});

test("an agent that is stopped for being idle just after /clear comes back knowing nothing", async () => {
  const { runner } = await (await rig.session()).summary();
  await stack.client.settings.patch(runner, { timeouts: { idle_minutes: 0.03 } });
  const session = await rig.session();
  const before = model.task();
  await rig.turn(session, before);
  await clear(session);
  await session.becomes({ state: "dormant" });
  await stack.client.settings.patch(runner, { timeouts: null });
  expect(await remembered(session, before)).toEqual([false]);
});

test("after a plan is accepted with a clear context, a restart knows only what came after", async () => {
  const session = await rig.session({ config: { mode: "plan" } });
  const before = model.task();
  await rig.turn(session, before);
  // The plan is the new conversation's first prompt, so the model is scripted by it.
  const file = rig.newFile();
  const work = model.task(agent.shell(`touch ${file.name}`));
  const planFile = /\/[^"\\`]*\.claude\/plans\/[\w-]+\.md/.exec(
    model.bodies.findLast((body) => body.includes(before.prompt) && body.includes("plans/")),
  )[0];
  const planning = model.task(
    agent.write(planFile, work.prompt),
    ["ToolSearch", { query: "select:ExitPlanMode" }],
    ["ExitPlanMode", {}],
  );
  const turn = await session.send(planning.prompt);
  const asked = await session.sees("permission_asked", { turn_id: turn }, TURN_DEADLINE_MS);
  const { option_id } = asked.options.find(({ name }) => name.includes("clear context"));
  await stack.client.answer(session.id, asked.permission_id, option_id);
  expect(await session.ends(turn, TURN_DEADLINE_MS)).toMatchObject({ text: work.answer });
  expect(existsSync(file.path)).toBe(true);
  expect(session.all("conversation_cleared")).toMatchObject([{ turn_id: turn }]);

  await stack.client.close(session.id);
  expect(await remembered(session, before, work)).toEqual([false, true]);
});
