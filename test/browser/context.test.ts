import { describe, expect, test } from "vitest";
import { Repository } from "../support/repository.ts";
import { agentEdits, agentReads, editorOf, linesOf, pressShare } from "./context-pane.ts";
import { Rig, SIZES } from "./rig.ts";

const rig = new Rig();

async function share(tab, text) {
  await tab.button("Context").click();
  await editorOf(tab).click();
  await tab.page.keyboard.insertText(text);
  await pressShare(tab);
}

describe.each(SIZES)("on a %s", (size) => {
  test("one edit by the agent is kept and another reverted", async () => {
    const { session, tab, page } = await rig.session(size);
    await share(tab, "Teh tide is high.");
    await agentEdits(session, "Teh", "The");
    await page.getByRole("insertion").getByText("The tide is high.").waitFor();
    await tab.button("Keep").click();
    await expect.poll(() => linesOf(tab)).toEqual(["The tide is high."]);

    await agentEdits(session, "high", "out");
    await page.reload();
    await page.getByRole("deletion").getByText("The tide is high.").waitFor();
    await tab.button("Revert").click();
    await expect.poll(() => linesOf(tab)).toEqual(["The tide is high."]);
    expect(await agentReads(session)).toBe("The tide is high.");
  });
});

test("the preview is exactly what the agent is told, selection included", async () => {
  const { session, tab, page } = await rig.session();
  await share(tab, "first line\nsecond line");
  await editorOf(tab).press("Shift+Home");
  await page.getByText("Changes go with your next message.").waitFor();
  const preview = await page.getByRole("figure").locator("pre").textContent();
  expect(preview).toContain("> second line");
  await tab.send("Improve this");
  await session.sees("turn_completed");
  const [{ params }] = rig.stack.received(session, "session/prompt");
  expect(params.prompt[0].text).toBe(`${preview}\n\nImprove this`);
  await page.getByText("The agent has been told").waitFor();

  await tab.button("Stop sharing").click();
  await page.getByText("Only you can see this.").waitFor();
  expect(await agentReads(session)).toBeUndefined();
  expect(await linesOf(tab)).toEqual(["first line", "second line"]);
});

test("keeping the agent's edit keeps what the person typed meanwhile", async () => {
  const { session, tab } = await rig.session();
  await share(tab, "one\ntwo\nthree\nfour");
  await editorOf(tab).press("End");
  await tab.page.keyboard.insertText(" and mine");
  await agentEdits(session, "one", "ONE");
  await tab.button("Keep").click();
  await expect.poll(() => linesOf(tab)).toEqual(["ONE", "two", "three", "four and mine"]);
  expect(await agentReads(session)).toBe("ONE\ntwo\nthree\nfour and mine");
});

test("a file from the device opens in the editor, and a binary one is refused", async () => {
  const { tab, page } = await rig.session();
  await tab.button("Context").click();
  const open = (name, text) =>
    tab.pick("Open a file from this device", {
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    });
  await open("tide.json", '{"high": true}');
  await expect.poll(() => linesOf(tab)).toEqual(['{"high": true}']);
  await open("tide.bin", "\0\0");
  await page.getByText("tide.bin is not a text file.").waitFor();
  expect(await page.getByLabel("Document name").inputValue()).toBe("tide.json");
});

test("a file on the machine is opened and saved, but not over a change on disk without a word", async () => {
  const repo = Repository.create(rig.stack.workspace, { "docs/tide.md": "low\r\n", other: "" });
  const { tab, page } = await rig.session("desktop", { workdir: repo.path });
  tab.expectsError(/status of 409/);
  async function type(text) {
    await editorOf(tab).press("Control+End");
    await page.keyboard.insertText(text);
  }
  await tab.button("Context").click();
  await tab.button("Open a file from the working directory").click();
  // Enter is pressed while the matches on show are still those of no query, with `other` first.
  await page.getByRole("option", { name: "other" }).waitFor();
  const held = new Promise((resolve) => page.route(/query=tid/, resolve));
  await page.getByLabel("File name").fill("tid");
  await page.keyboard.press("Enter");
  await (await held).continue();
  await tab.button("Saved").waitFor();
  await type("high\n");
  await page.reload();
  await tab.button("Save").click();
  await tab.button("Saved").waitFor();
  expect(repo.read("docs/tide.md")).toBe("low\r\nhigh\r\n");

  repo.write({ "docs/tide.md": "theirs\n" });
  await type("mine");
  await page.keyboard.press("Control+s");
  await page.getByRole("deletion").getByText("theirs").waitFor();
  expect([repo.read("docs/tide.md"), await tab.violations()]).toEqual(["theirs\n", []]);
  await tab.button("Discard my edits").click();
  await expect.poll(() => linesOf(tab)).toEqual(["theirs", "\n"]);

  repo.write({ "docs/tide.md": "theirs again\n" });
  await type("mine");
  await tab.button("Save").click();
  await tab.button("Overwrite").click();
  await tab.button("Saved").waitFor();
  expect(repo.read("docs/tide.md")).toBe("theirs\nmine");
});
