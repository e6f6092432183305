import { expect, test } from "vitest";
import { Client } from "../../runner/node-client.ts";
import { script } from "../support/follower.ts";
import { Rig, SIZES } from "./rig.ts";

const rig = new Rig();

async function audit(tab) {
  expect(await tab.violations()).toEqual([]);
  expect(await tab.page.locator("#root").evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
}

/** Reads the link or token that a dialog shows once, and closes it. */
async function takeSecret(tab, label) {
  const secret = await tab.page.getByRole("dialog").getByLabel(label, { exact: true }).inputValue();
  await audit(tab);
  await tab.button("Done").click();
  return secret;
}

test.each(SIZES)("a machine is paired by its link, renamed and revoked (%s)", async (size) => {
  const { stack } = rig;
  const flags = ["--server", stack.url, "--data", stack.folder(`${size} data`), "--name", "desk"];
  const runner = stack.cli(["runner", ...flags], { env: { HOME: stack.folder("other home") } });
  const [link] = await runner.prints(/http\S+\/pair#[\w-]{9}/);
  const tab = await rig.open("/", size);
  await tab.page.goto(link);
  await tab.page.getByText("“desk” asks to be paired").waitFor();
  await audit(tab);
  await tab.button("Pair it").click();
  await runner.prints(/Connected to/);

  await tab.page.goto("/settings");
  const machines = tab.page.getByRole("region", { name: "Machines" }).getByRole("listitem");
  await expect
    .poll(() => machines.last().textContent())
    .toMatch(/deskOnlineLongline [\d.]+ · .*work space.*Demo/);
  await audit(tab);
  await tab.choose("Actions for desk", "Rename");
  await tab.page.getByRole("dialog").getByLabel("Name", { exact: true }).fill("Studio");
  await tab.button("Rename").click();
  await tab.choose("Actions for Studio", "Revoke");
  await tab.button("Revoke").click();
  expect(await runner.exited).toBe(1);
  await expect.poll(() => machines.count()).toBe(1);
});

test("the QR code's link signs in a phone, which can be signed out from the desk", async () => {
  const desk = await rig.open("/settings");
  await desk.button("Show QR code").click();
  await desk.page.getByRole("img", { name: "QR code of the link" }).waitFor();
  const phone = await rig.stranger("phone");
  await phone.page.goto(await takeSecret(desk, "Link"));
  await phone.page.getByText("laptop is online").waitFor();

  await desk.page.reload();
  await desk.page
    .getByRole("button", { name: /^Revoke Browser/ })
    .last()
    .click();
  await desk.button("Revoke").click();
  await phone.page.getByLabel("Access token").waitFor();
});

test("a token is made with the grants that were ticked, and an invited person has a console of their own", async () => {
  const tab = await rig.open("/settings");
  await tab.button("New token").click();
  await tab.page.getByLabel("Name", { exact: true }).fill("CI");
  await tab.page.getByRole("checkbox", { name: /^drive/ }).check();
  await audit(tab);
  await tab.button("Create").click();
  const { grants } = await new Client({
    url: rig.stack.url,
    token: await takeSecret(tab, "Token"),
    direct: true,
  }).describe();
  expect(grants.flatMap(({ name, held }) => (held ? name : []))).toEqual(["read", "drive"]);

  await tab.button("Invite").click();
  await tab.page.getByLabel("Name", { exact: true }).fill("Colleague");
  await tab.page.keyboard.press("Enter");
  const guest = await rig.stranger();
  await guest.page.goto(await takeSecret(tab, "Link"));
  await guest.page.getByText("No machine connected").waitFor();
  await tab.choose("Actions for Colleague", "Revoke");
  await tab.button("Revoke").click();
  await guest.page.getByLabel("Access token").waitFor();
});

test.each(SIZES)(
  "a share link shows the session live, offers nothing to press, and ends when revoked (%s)",
  async (size) => {
    const { session, tab } = await rig.session(size);
    await session.turn(script({ say: "Said before." }));
    await tab.button("Share links").click();
    await tab.button("Create link").click();
    const guest = await rig.stranger(size);
    await guest.page.goto(await takeSecret(tab, "Link"));
    await guest.shows("Said before.");
    await session.send(script({ say: "Said live." }, { ask: {} }));
    await session.send("queued", { when_busy: "queue" });
    await guest.approval.getByText("npm test").waitFor();
    await guest.prompt("queued").waitFor();
    await audit(guest);
    const controls = guest.page.getByRole("button", { name: /Allow|Deny|Withdraw|Send/ });
    expect([await controls.count(), await guest.message.count()]).toEqual([0, 0]);

    await tab.button("Revoke").click();
    await guest.page.getByText("This link does not work").waitFor();
  },
);
