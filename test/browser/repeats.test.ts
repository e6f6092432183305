import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Rig } from "./rig.ts";

const rig = new Rig();

const FAILING = script({ fail: { code: -32603, message: "It broke" } });

/** Holds a page's requests to this address until the function that it returns is called. */
async function hold({ page }, address) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(address, (route) => released.then(() => route.continue()));
  return release;
}

/** Prompts go in order, so once this one is answered, every earlier one has been stored. */
async function flush(tab, text) {
  await tab.message.fill(text);
  await tab.message.press("Enter");
  await tab.shows(`You said: ${text}`);
}

const timesSent = (session, text) => session.all("request").filter((it) => it.text === text).length;

test("a double click on Send again runs the prompt once more", async () => {
  const { session, tab } = await rig.session();
  await session.turn(FAILING);
  const release = await hold(tab, "**/turns");
  await tab.button("Send again").evaluate((it) => [it.click(), it.click()]);
  release();
  await flush(tab, "Done");
  expect(timesSent(session, FAILING)).toBe(2);
});

test("Send again on two devices at once runs the prompt once more", async () => {
  const { session, tab } = await rig.session();
  const other = await rig.open(`/sessions/${session.id}`);
  await session.turn(FAILING);
  const releases = [await hold(tab, "**/turns"), await hold(other, "**/turns")];
  for (const each of [tab, other]) await each.button("Send again").click();
  for (const release of releases) release();
  await flush(tab, "One");
  await flush(other, "Two");
  expect(timesSent(session, FAILING)).toBe(2);
});

test("a prompt that was sent again and withdrawn can be sent again", async () => {
  const { session, tab } = await rig.session();
  await session.turn(FAILING);
  await rig.stack.client.close(session.id);
  await rig.stack.runner.kill();
  await tab.button("Send again").click();
  await tab.button("Withdraw").click();
  await expect.poll(() => tab.message.inputValue()).toBe(FAILING);
  await rig.stack.startRunner();
  await tab.button("Send again").click();
  await session.until(() => session.all("turn_failed").length === 2);
});

test("a prompt returns to the draft though the answer to Withdraw was lost", async () => {
  const { session, tab, page } = await rig.session();
  tab.expectsError(/net::ERR_/);
  await session.send(script({ say: "Busy" }, { hang: true }));
  await tab.shows("Busy");
  await tab.send("Second thoughts", "Queue");
  await page.route("**/cancel", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await tab.button("Withdraw").click();
  await expect.poll(() => tab.message.inputValue()).toBe("Second thoughts");
});

test("a reload while the first message is unanswered does not offer to start it again", async () => {
  const tab = await rig.open("/");
  const { page } = tab;
  const stored = new Promise((resolve) =>
    page.route("**/turns", (route) => route.fetch().then(resolve)),
  );
  await page.getByLabel("First message").fill("Only once");
  await tab.button("Start session").click();
  await stored;
  await page.reload();
  expect(await page.getByLabel("First message").inputValue()).toBe("");
  await page.getByRole("link", { name: /Only once/ }).click();
  await tab.shows("You said: Only once");
  expect(await tab.message.inputValue()).toBe("");
});

test("the second click of a double click creates nothing, however soon the first is done", async () => {
  const { session, tab, page } = await rig.session();
  await tab.button("Share links").click();
  const create = tab.button("Create link");
  await create.click();
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  await create.hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect.poll(() => create.isEnabled()).toBe(true);
  expect((await rig.stack.client.access.shares(session.id)).items).toHaveLength(1);
});
