import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Repository } from "../support/repository.ts";
import { Rig, SIZES } from "./rig.ts";

const rig = new Rig();

const repository = (files) => Repository.create(rig.stack.workspace, files);
const paneOf = ({ page }) => page.getByRole("region", { name: "Changes" });

describe.each(SIZES)("on a %s", (size) => {
  test("the changes are shown, and a line that is tapped is quoted in the message", async () => {
    const repo = repository({ "src/tide.ts": "let a;\nlet low;\n", "logo.png": "\0", gone: "x\n" });
    repo.write({
      "src/tide.ts": "let a;\nlet high;\n",
      "logo.png": "\0\0",
      "<b>.md": "<img src=x>\n",
    });
    rmSync(repo.at("gone"));
    const { session, tab, page } = await rig.session(size, { workdir: repo.path });
    await tab.message.fill("Why?");
    await tab.button("Changes").click();
    const pane = paneOf(tab);
    for (const text of ["4 files", "This is a binary file.", "<img src=x>", "Deleted"])
      await pane.getByText(text).waitFor();

    const line = (text) => pane.getByRole("button", { name: text });
    await line("let low;").click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await pane.getByText("2 lines quoted").waitFor();
    expect(await tab.violations()).toEqual([]);
    await line("let low;").click();
    if (size === "phone") await tab.button("Write").click();
    await tab.button("Send").click();
    expect((await session.sees("request")).text).toBe("Why?\n\n> src/tide.ts:2 (added): let high;");
  });
});

test("the pane follows the agent's work, and opens a changed file for editing", async () => {
  const repo = repository({ a: "one\n" });
  const { session, tab, page } = await rig.session("desktop", { workdir: repo.path });
  await tab.button("Changes").click();
  await paneOf(tab).getByText("No uncommitted changes").waitFor();
  repo.write({ a: "two\n" });
  const update = {
    sessionUpdate: "tool_call",
    toolCallId: "1",
    title: "Edit",
    status: "completed",
  };
  const barrier = rig.stack.barrier();
  await session.send(script({ update }, { barrier: barrier.path }));
  await paneOf(tab).getByText("two").waitFor();
  repo.write({ a: "three\n" });
  barrier.release();
  await paneOf(tab).getByText("three").waitFor();

  await tab.button("Edit a").click();
  await page.getByRole("textbox", { name: "Document", exact: true }).getByText("three").waitFor();
});

test("a directory that is not a repository says so", async () => {
  const workdir = rig.stack.folder("work space/plain");
  const { tab } = await rig.session("desktop", { workdir });
  await tab.button("Changes").click();
  await paneOf(tab).getByText("Not a git repository").waitFor();
  new Repository(workdir).git("init");
  await tab.button("Look again").click();
  await paneOf(tab).getByText("No uncommitted changes").waitFor();
});

test("an @ suggests files, and the ones that stay in the message go with it", async () => {
  const repo = repository({ "src/tide table.ts": "", "README.md": "", "moon.ts": "" });
  const { session, tab, page } = await rig.session("desktop", { workdir: repo.path });
  const options = page.getByRole("listbox", { name: "Files" }).getByRole("option");
  await tab.message.fill("Compare  please");
  for (const _ of " please") await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("@tidt");
  await expect.poll(() => options.locator("mark").allTextContents()).toEqual([..."tidt"]);
  expect(await tab.violations()).toEqual([]);
  await page.keyboard.press("Enter");
  await page.keyboard.type("with @READ");
  await expect.poll(() => options.locator("mark").allTextContents()).toEqual([..."READ"]);
  await options.click();
  await page.keyboard.type("for @moo");
  await options.getByText("moon.ts").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.type("n, ");
  await page.keyboard.press("Enter");
  await session.sees("turn_completed");
  const [{ params }] = rig.stack.received(session, "session/prompt");
  const link = (path) => ({ type: "resource_link", uri: pathToFileURL(repo.at(path)).href });
  expect(params.prompt).toMatchObject([
    { text: 'Compare @"src/tide table.ts" with @README.md for @moon, please' },
    link("README.md"),
    link("src/tide table.ts"),
  ]);
});
