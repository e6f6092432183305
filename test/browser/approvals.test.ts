import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Rig, SIZES } from "./rig.ts";

const rig = new Rig();

const running = (command) => ({ id: command, rawInput: { command } });

test("requests are put one at a time, so a newer one never takes the place of the one being read", async () => {
  const { session, tab } = await rig.session();
  const turn = await session.send(
    script({ askAll: [running("echo first"), running("echo second")] }),
  );
  await tab.approval.getByText("1 more waiting").waitFor();
  expect(await tab.approval.allTextContents()).toEqual([expect.stringContaining("echo first")]);
  await tab.button("Allow").click();
  await tab.approval.getByText("echo second").waitFor();
  await tab.button("Deny").press("Enter");
  expect(await session.ends(turn)).toMatchObject({ text: "[once][no]" });
  expect(await tab.message.evaluate((it) => it === document.activeElement)).toBe(true);
});

test.each(SIZES)("an approval hides nothing of what is asked (%s)", async (size) => {
  const { session, tab } = await rig.session(size);
  const diff = { type: "diff", path: "a.txt", oldText: "old", newText: "a\u202Etxt.exe" };
  const words = { type: "content", content: { type: "text", text: "drop the table\rlist files" } };
  const edit = {
    kind: "edit",
    rawInput: { old_string: "old", replace_all: true },
    content: [diff, words],
  };
  await session.send(
    script({ ask: running(`npm test${"\n".repeat(40)}echo TAIL`) }, { ask: edit }),
  );
  const command = tab.approval.locator("pre");
  await command.getByText("TAIL").waitFor();
  expect(await command.evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);
  await tab.button("Deny").click();

  for (const text of ["a\\u{202e}txt.exe", "replace all", "drop the table\\u{d}list files"]) {
    await expect.poll(() => tab.approval.textContent()).toContain(text);
  }
  expect(await tab.approval.textContent()).not.toContain("old string");
});

test("two tabs share one draft", async () => {
  const { tab, page } = await rig.session();
  await tab.message.fill("half a thought");
  const other = await page.context().newPage();
  await other.goto(page.url());
  const there = other.getByRole("textbox", { name: "Message", exact: true });
  await expect.poll(() => there.inputValue()).toBe("half a thought");
  await tab.button("Send").click();
  await expect.poll(() => there.inputValue()).toBe("");
});
