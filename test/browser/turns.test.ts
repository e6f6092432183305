import { describe, expect, test } from "vitest";
import { counted, script } from "../support/follower.ts";
import { Rig, SIZES } from "./rig.ts";

const rig = new Rig();

describe.each(SIZES)("on a %s", (size) => {
  test("a session is created, prompted and approved", async () => {
    const tab = await rig.open("/", size);
    const { page } = tab;
    await page.getByRole("link", { name: "New session" }).click();
    await page.getByRole("radio", { name: "scripted" }).check();
    await page.getByLabel("First message").fill("Good morning");
    await tab.button("Start session").click();
    await tab.shows("You said: Good morning");
    await tab.prompt("Good morning").getByText("Delivered").waitFor();

    await tab.send(script({ ask: { rawInput: { command: "npm test", cwd: "/elsewhere" } } }));
    await tab.approval.getByText("npm test").waitFor();
    expect(await tab.approval.innerText()).toContain("/elsewhere");
    await expect.poll(() => page.title()).toBe("(1) Good morning · Longline");
    await tab.button("Allow").click();
    await tab.shows("[once]");
    await page.getByRole("button", { name: /Run npm test.*Allowed/ }).waitFor();
    await expect.poll(() => page.title()).toBe("Good morning · Longline");
  });

  test("a reload in mid-turn loses no word and no draft", async () => {
    const { tab, page } = await rig.session(size);
    const gate = rig.stack.barrier();
    await tab.send(
      script({ count: { to: 40 } }, { barrier: gate.path }, { count: { from: 40, to: 80 } }),
    );
    await tab.shows("39");
    await tab.message.fill("half a thought");
    await page.reload();
    await tab.button("Queue").waitFor();
    expect(await tab.message.inputValue()).toBe("half a thought");
    gate.release();
    await tab.button("Send").waitFor();
    expect(await tab.answers()).toBe(counted(80).trim());
  });

  test("two tabs agree, and an answer in one shows in the other", async () => {
    const { session, tab: first } = await rig.session(size);
    const second = await rig.open(`/sessions/${session.id}`, size);
    await first.send(script({ say: "May I?" }, { ask: {} }));
    await first.approval.waitFor();
    await second.button("Deny").click();
    for (const tab of [first, second]) {
      await tab.shows("[no]");
      await tab.button("Send").waitFor();
      expect(await tab.approval.count()).toBe(0);
    }
    expect(await first.conversation.innerText()).toContain("Denied");
    expect(await first.conversation.innerText()).toBe(await second.conversation.innerText());
  });

  test("the server restarts under an open page, and a send that failed meanwhile runs once", async () => {
    const { session, tab, page } = await rig.session(size);
    tab.expectsError(/net::ERR_|WebSocket connection/);
    const gate = rig.stack.barrier();
    await tab.send(
      script({ count: { to: 20 } }, { barrier: gate.path }, { count: { from: 20, to: 40 } }),
    );
    await tab.shows("19");
    await rig.stack.killServer();
    await page.getByText("Reconnecting to the server").waitFor();
    gate.release();
    await tab.send("Still there?", "Queue");
    await tab.prompt("Still there?").getByText("Sending").waitFor();
    await expect.poll(() => tab.message.inputValue()).toBe("Still there?");

    await rig.stack.startServer();
    await page.getByText("Reconnecting to the server").waitFor({ state: "detached" });
    await tab.button("Send").click();
    await tab.shows("You said: Still there?");
    expect((await tab.answers()).replace(/\s+/g, " ")).toBe(`${counted(40)}You said: Still there?`);
    expect((await session.summary()).turns).toBe(2);
  });
});

test("a prompt whose answer was lost leaves the draft, and is not run again", async () => {
  const { session, tab, page } = await rig.session();
  tab.expectsError(/net::ERR_/);
  await page.route("**/turns", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await tab.send("Only once");
  await tab.shows("You said: Only once");
  await expect
    .poll(() => tab.requests.filter((url) => url.pathname.endsWith("/turns")))
    .toHaveLength(4);
  await page.unrouteAll({ behavior: "wait" });
  await tab.send("And next");
  await tab.shows("You said: And next");
  expect(await tab.message.inputValue()).toBe("");
  expect(session.all("request").map(({ text }) => text)).toEqual(["Only once", "And next"]);
});

test("a prompt waits for a machine that is away, and says so", async () => {
  const { tab, page } = await rig.session("desktop", { title: "Patient" });
  await rig.stack.runner.kill();
  await page.getByText("laptop is offline").waitFor();
  await tab.send("Whenever you can");
  await tab
    .prompt("Whenever")
    .getByText("Waiting for laptop. Will send when it reconnects.")
    .waitFor();
  await page.getByRole("link", { name: /Patient.*Cannot reach laptop/ }).waitFor();
  await rig.stack.startRunner();
  await tab.shows("You said: Whenever you can");
  expect(await tab.prompt("Whenever").innerText()).toContain("Delivered");
});
