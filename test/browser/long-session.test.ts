import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Rig } from "./rig.ts";
import { numberedSteps } from "./showcase.ts";

const rig = new Rig();

/** From a click on `link` to the first frame with `text` on the screen. Reported, never asserted. */
function timeUntilShown(link, text) {
  return link.evaluate(async (element, wanted) => {
    const shows = (it) =>
      it.textContent === wanted &&
      it.checkVisibility({ visibilityProperty: true }) &&
      it.getBoundingClientRect().bottom < innerHeight;
    const start = performance.now();
    element.click();
    while (![...document.querySelectorAll(".markdown")].some(shows))
      await new Promise(requestAnimationFrame);
    return performance.now() - start;
  }, text);
}

test("50,000 events open on their newest page, and the DOM stays bounded, on a throttled phone", async ({
  annotate,
}) => {
  const session = await rig.stack.session({ title: "Marathon" });
  for (let from = 0; from < 25_000; from += 2500) {
    await session.turn(script(...numberedSteps(from, from + 2500)));
  }
  expect(session.events.length).toBeGreaterThan(50_000);

  const tab = await rig.open("/", "phone");
  const { page } = tab;
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  let replayed = 0;
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      replayed += String(payload).length;
    }),
  );
  const pages = () => tab.requests.filter(({ pathname }) => pathname.endsWith("/events"));
  const elements = () => page.locator("*").count();

  const ms = await timeUntilShown(
    page.getByRole("link", { name: /Marathon/ }),
    "Step 24999 is done.",
  );
  await annotate(`The newest event showed ${Math.round(ms)} ms after the tap.`);
  await tab.shows("Step 24999 is done.");
  await expect.poll(() => tab.distanceFromEnd()).toBeLessThan(2);
  await expect.poll(() => replayed).toBeGreaterThan(0);
  expect(pages().map((url) => url.searchParams.get("limit"))).toEqual(["500"]);
  expect(replayed).toBeLessThan(1000);
  expect(await elements()).toBeLessThan(1500);

  // Each earlier page arrives above what is being read, which stays where it is.
  for (const firstStep of [24_760, 24_510, 24_260]) {
    const fetched = pages().length;
    await tab.conversation.evaluate((it) => it.scrollTo({ top: 0 }));
    await expect.poll(() => pages().length).toBe(fetched + 1);
    await expect.poll(() => tab.conversation.evaluate((it) => it.scrollTop)).toBeGreaterThan(5000);
    await tab.shows(`Step ${firstStep} is done.`);
    expect(await elements()).toBeLessThan(1500);
  }
  await tab.button("Latest").click();
  await tab.shows("Step 24999 is done.");

  // A search hit far back loads its own surroundings, and nothing between there and here.
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 1 });
  await expect
    .poll(async () => (await rig.stack.client.library.search("12345")).items)
    .toHaveLength(2);
  await page.goto("/search?q=12345");
  const before = pages().length;
  await page.getByRole("link", { name: /^The agent.*12345/ }).click();
  await expect.poll(() => tab.marked()).toEqual([{ text: "12345", onScreen: true }]);
  expect(pages().length - before).toBe(3);
  await expect
    .poll(async () => {
      await tab.conversation.evaluate((it) => it.scrollTo({ top: it.scrollHeight }));
      return tab.answers();
    })
    .toMatch(/Step (12[7-9]|13\d)\d\d is done/);
  expect(await tab.answers()).not.toContain("Step 24999");
  expect(await elements()).toBeLessThan(1500);
  await tab.button("Latest").click();
  await tab.shows("Step 24999 is done.");
  await expect.poll(() => tab.distanceFromEnd()).toBeLessThan(2);
});

test("an approval and a queued prompt from before the newest page still show", async () => {
  const session = await rig.stack.session();
  const gate = rig.stack.barrier();
  const flood = { later: { ms: 0, run: [{ barrier: gate.path }, ...numberedSteps(0, 600)] } };
  await session.send(script(flood, { ask: {} }));
  await session.sees("permission_asked");
  await session.send("Next, please", { when_busy: "queue" });
  gate.release();
  await session.sees("delta", { text: "Step **599** is done." });

  const tab = await rig.open(`/sessions/${session.id}`);
  await tab.prompt("Next, please").getByText("Queued").waitFor();
  await tab.button("Allow").click();
  await tab.shows("You said: Next, please");
});
