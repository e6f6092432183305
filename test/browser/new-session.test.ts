import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Stack } from "../support/stack.ts";
import { Rig } from "./rig.ts";

const rig = new Rig(async () => {
  const stack = new Stack();
  const harnesses = {
    scripted: { accounts: { work: { env: { AGENT_HOME: "HOME" } } } },
    absent: { command: ["no-such-agent"] },
  };
  stack.configure({ agents: { scripted: { options: "modern" } }, config: { harnesses } });
  await stack.startServer();
  return stack;
});

test("from no machine to a session with a chosen directory, account, model and policy", async () => {
  const { stack } = rig;
  const workdir = stack.folder("work space/apps/tide");
  const tab = await rig.open("/new");
  const { page } = tab;
  await page.getByText(`longline runner --server ${stack.url}`).waitFor();
  expect(await tab.violations()).toEqual([]);
  await stack.startRunner();

  await page.getByRole("radio", { name: /absent/ }).check();
  await page.getByText(/did not find "no-such-agent"/).waitFor();
  expect(await tab.button("Start session").isDisabled()).toBe(true);
  expect(await tab.violations()).toEqual([]);

  // An earlier session makes this harness the last pick, and has it advertise its options.
  await (await stack.session()).turn("hello");
  await page.reload();
  await page.getByRole("radio", { name: "scripted", checked: true }).waitFor();
  await page.getByLabel("Directory").click();
  await page.getByRole("option", { name: "apps" }).waitFor();
  expect(await page.getByRole("dialog").getByRole("option").count()).toBe(1);
  await page.getByRole("option", { name: "apps" }).click();
  await page.getByRole("option", { name: "tide" }).click();
  await tab.button("Use tide").click();
  await page.getByLabel("Account").selectOption("work");
  await page.getByLabel("model", { exact: true }).selectOption("large");
  await page.getByLabel("Permissions").selectOption("Allow all");
  await page.getByLabel("First message").fill(script({ sayOptions: true }));
  await page.getByLabel("First message").press("Enter");

  await tab.shows('"model":"large"');
  const id = page.url().split("/").at(-1);
  const [created] = (await stack.client.events(id)).events;
  expect(created).toMatchObject({ workdir, account: "work", permissions: "allow_once" });
  expect(created.config).toEqual({ model: "large" });
});
