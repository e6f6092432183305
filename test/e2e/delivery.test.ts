import { afterEach, expect, test } from "vitest";
import { counted, script } from "../support/follower.ts";
import { Stack } from "../support/stack.ts";

let stack;
afterEach(() => stack.stop());

test("two subscribers, one joining mid-turn, get the same events, and kill -9 of the server changes none", async () => {
  stack = await Stack.start();
  const first = await stack.session();
  const gate = stack.barrier();
  const turn = await first.send(
    script({ count: { to: 50 } }, { barrier: gate.path }, { count: { from: 50, to: 100 } }),
  );
  await first.sees("delta");
  const second = stack.follow(first.id);
  await second.sees("delta");
  gate.release();

  expect(await first.ends(turn)).toMatchObject({ stop_reason: "end_turn", text: counted(100) });
  await second.ends(turn);
  expect(second.events).toEqual(first.events);
  expect(first.events.map((event) => event.index)).toEqual([...first.events.keys()]);

  const before = [...first.events];
  await stack.killServer();
  await expect(first.summary()).rejects.toThrow(/Cannot reach/);
  await stack.startServer();
  expect(await first.stored()).toEqual(before);

  // The subscribers and the keeper find the new server by themselves.
  expect(await first.turn("again")).toMatchObject({ text: "You said: again" });
  expect(first.all("session_opened")).toHaveLength(1);
  expect(first.events).toEqual(await first.stored());
});
