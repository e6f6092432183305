import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Stack } from "../support/stack.ts";
import { Rig } from "./rig.ts";

const rig = new Rig(() =>
  Stack.start({
    agents: { scripted: {}, forgetful: { restore: "none" } },
    config: { allow: ["shell"] },
  }),
);

test("prompts that were queued when the agent was closed stay on screen, and can be taken back", async () => {
  const { session, tab, page } = await rig.session();
  await session.send(script({ say: "Busy" }, { hang: true }));
  await tab.shows("Busy");
  await tab.send("Then this", "Queue");
  await tab.prompt("Then this").getByText("Queued").waitFor();
  await rig.stack.client.close(session.id);
  await page.reload();
  await tab.prompt("Then this").getByText("Not delivered").waitFor();
  await tab.button("Back to draft").dblclick();
  await expect.poll(() => tab.message.inputValue()).toBe("Then this");
});

test("Close agent says first that queued prompts will not run", async () => {
  const { session, tab, page } = await rig.session();
  await session.send(script({ say: "Busy" }, { hang: true }));
  await tab.shows("Busy");
  await session.send("Then this", { when_busy: "queue" });
  await tab.choose("Session actions", "Close agent");
  await page.getByRole("dialog").getByText("1 queued message will not be sent").waitFor();
  await tab.button("Close agent").click();
  await session.becomes({ state: "dormant" });
});

test("Close agent asks before it ends a session whose agent cannot resume", async () => {
  const { session, tab, page } = await rig.session("desktop", { harness: "forgetful" });
  await session.turn("hello");
  await tab.choose("Session actions", "Close agent");
  await page.getByRole("dialog").getByText("for good").waitFor();
  await tab.button("Cancel").click();
  expect(await session.turn("still here")).toMatchObject({ text: "You said: still here" });
  await tab.choose("Session actions", "Close agent");
  await tab.button("End session").click();
  await session.becomes({ state: "ended" });
});

test.each(["End session", "Delete"])("%s names the commands that it will kill", async (action) => {
  const { session, tab, page } = await rig.session();
  const { shell } = rig.stack.client;
  await shell.attach(session.id);
  await shell.run(session.id, { command: "sleep 601", background: true });
  await shell.run(session.id, { command: "sleep 600", wait_for_seconds: 0 });
  await tab.choose("Session actions", action);
  expect(await page.getByRole("dialog").innerText()).toMatch(/kill.*sleep 600.*sleep 601/s);
});
