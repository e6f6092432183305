import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { script } from "../support/follower.ts";
import { Repository } from "../support/repository.ts";
import {
  agentEdits,
  agentReads,
  editing,
  linesOf,
  openFile,
  pressShare,
  typeAtEnd,
} from "./context-pane.ts";
import { Rig } from "./rig.ts";

const rig = new Rig();

const FILES = { "a.toml": "tries = 3\n", "README.md": "Read me\n", ".env": "KEY=hunter2\n" };

/** A session in a repository, and a browser with its context pane open on one file. */
async function opened(path) {
  const repo = Repository.create(rig.stack.workspace, FILES);
  const { session, tab, page } = await rig.session("desktop", { workdir: repo.path });
  await tab.button("Context").click();
  await openFile(tab, path);
  const secondDevice = () => rig.open(`/sessions/${session.id}/context`, "phone");
  return { repo, session, tab, page, secondDevice };
}

async function sharing(path) {
  const all = await opened(path);
  await pressShare(all.tab);
  return all;
}

const onServer = async ({ id }) => (await rig.stack.client.context(id)).context?.document;

async function sendAndWait(tab, text) {
  await tab.send(text);
  await tab.shows(text);
}

test("an edit is kept and saved in the file that was shared, whatever was opened meanwhile", async () => {
  const { repo, session, tab } = await sharing("a.toml");
  const gate = rig.stack.barrier();
  await session.send(script({ barrier: gate.path }, editing("3", "5")));
  await openFile(tab, "README.md");
  gate.release();
  await tab.button("Keep").click();
  await tab.button("Save").click();
  await tab.button("Saved").waitFor();
  expect([repo.read("README.md"), repo.read("a.toml")]).toEqual(["Read me\n", "tries = 5\n"]);
});

test("a private file stays private when another device shares a different one", async () => {
  const { session, tab, page, secondDevice } = await opened(".env");
  const phone = await secondDevice();
  await openFile(phone, "a.toml");
  await pressShare(phone);
  await page.locator(".context-chip").waitFor();
  await sendAndWait(tab, "Look at it");
  expect(JSON.stringify(await session.stored())).not.toMatch(/hunter2|\.env/);
  await page.getByText("Only you can see this.").waitFor();
  expect(await page.locator(".context-chip").innerText()).toBe("a.toml");

  await pressShare(tab);
  expect(await onServer(session)).toMatchObject({ path: ".env", text: FILES[".env"] });
});

test("a file opened while another is shared does not go with the next message", async () => {
  const { session, tab } = await sharing("a.toml");
  await openFile(tab, ".env");
  await sendAndWait(tab, "Look at it");
  expect(await agentReads(session)).toBe("tries = 3\n");
  await tab.button("Show it").click();
  await expect.poll(() => linesOf(tab)).toEqual(["tries = 3", "\n"]);
});

test("a line typed on one device joins the edit that was kept on another, and either can save", async () => {
  const { repo, session, tab, secondDevice } = await sharing("a.toml");
  const phone = await secondDevice();
  await typeAtEnd(tab, "wait = 1\n");
  await agentEdits(session, "3", "5");
  await phone.button("Keep").click();
  await tab.button("Share now").waitFor();
  await sendAndWait(tab, "Go on");
  expect((await onServer(session)).text).toBe("tries = 5\nwait = 1\n");

  await expect.poll(() => linesOf(phone)).toEqual(["tries = 5", "wait = 1", "\n"]);
  await phone.button("Save").click();
  await tab.page.bringToFront();
  await tab.button("Saved").waitFor();
  await typeAtEnd(tab, "more = 2\n");
  await tab.button("Save").click();
  await expect.poll(() => repo.read("a.toml")).toBe("tries = 5\nwait = 1\nmore = 2\n");
});

test("a device that has not yet heard of a change cannot undo it", async () => {
  const { session, tab, page } = await sharing("a.toml");
  tab.expectsError(/status of 409/);
  await typeAtEnd(tab, "wait = 1\n");
  const sent = page.waitForResponse("**/turns");
  await page.route("**/context", (route) => sent.then(() => route.continue()));
  const document = { ...(await onServer(session)), text: "tries = 5\n" };
  await rig.stack.client.shareContext(session.id, { document });
  await sendAndWait(tab, "Go on");
  expect((await onServer(session)).text).toBe("tries = 5\nwait = 1\n");
});

test("changes to the same line on two devices wait for the person to choose", async () => {
  const { session, tab, page, secondDevice } = await sharing("a.toml");
  const phone = await secondDevice();
  await typeAtEnd(tab, "desk");
  await typeAtEnd(phone, "phone");
  await phone.button("Share now").click();
  await phone.page.getByText("The agent can read and edit this.").waitFor();
  await sendAndWait(tab, "Go on");
  expect((await onServer(session)).text).toBe("tries = 3\nphone");
  await page.getByRole("insertion").getByText("desk").waitFor();
  await tab.button("Use mine").click();
  await expect.poll(() => linesOf(phone)).toEqual(["tries = 3", "desk"]);
});

test("what was typed into a document that another device stops sharing stays, and is private", async () => {
  const { session, tab, page, secondDevice } = await sharing("a.toml");
  const phone = await secondDevice();
  await typeAtEnd(tab, "mine");
  await phone.button("Stop sharing").click();
  await page.getByText("Only you can see this.").waitFor();
  const document = { path: "README.md", text: "Read me\n" };
  await rig.stack.client.shareContext(session.id, { document });
  await page.locator(".context-chip").waitFor();
  await sendAndWait(tab, "Go on");
  expect(await agentReads(session)).toBe("Read me\n");
  expect(await linesOf(tab)).toEqual(["tries = 3", "mine"]);
  expect(await page.getByLabel("Document name").inputValue()).toBe("a.toml");
});

test.each([
  ["Keep", "tries = 5\n"],
  ["Revert", "tries = 3\n"],
])("%s works after the session has ended, for every device", async (verdict, text) => {
  const { repo, session, tab, secondDevice } = await sharing("a.toml");
  await agentEdits(session, "3", "5");
  await rig.stack.client.end(session.id);
  await tab.button(verdict).click();
  await expect.poll(() => linesOf(tab)).toEqual([text.trim(), "\n"]);
  const phone = await secondDevice();
  await typeAtEnd(phone, "last\n");
  await phone.button("Save").click();
  await expect.poll(() => linesOf(tab)).toEqual([text.trim(), "last", "\n"]);
  expect(repo.read("a.toml")).toBe(`${text}last\n`);
});

test("a file that changes or goes on disk is not called saved, and its new text can be loaded", async () => {
  const { repo, tab, page } = await opened("a.toml");
  tab.expectsError(/status of 404/);
  await tab.button("Saved").waitFor();
  repo.write({ "a.toml": "tries = 9\n" });
  await expect.poll(() => tab.button("Saved").count()).toBe(0);
  await page.reload();
  await page.getByText("a.toml has changed on disk.").waitFor();
  await tab.button("Load it").click();
  await tab.button("Saved").waitFor();
  expect(await linesOf(tab)).toEqual(["tries = 9", "\n"]);

  rmSync(join(repo.path, "a.toml"));
  await page.getByText("The file cannot be read now").waitFor();
  expect(await tab.button("Saved").count()).toBe(0);
});

test("with the browser's storage full, unsaved text is warned of, and a reload asks first", async () => {
  const { tab, page } = await opened("a.toml");
  await page.evaluate(() => {
    for (let [n, size] = [0, 2 ** 22]; size >= 1; n += 1) {
      try {
        localStorage.setItem(`filler${n}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await typeAtEnd(tab, "precious ".repeat(200));
  await tab.message.fill("a long thought ".repeat(500));
  await expect.poll(() => page.getByText(/storage is full/).count()).toBe(2);
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();
  expect((await linesOf(tab))[1]).toContain("precious");
});

test("a document that the last release left in the browser opens whole, and can be saved", async () => {
  const repo = Repository.create(rig.stack.workspace, FILES);
  const { session, tab, page } = await rig.session("desktop", { workdir: repo.path });
  const file = await rig.stack.client.workspace.read(session.id, "a.toml");
  const document = { path: "a.toml", text: "tries = 4\n", selection: null, cursor: null };
  await page.evaluate(
    ([id, file, document]) => {
      localStorage.setItem(`longline.session.${id}.file`, JSON.stringify({ file }));
      localStorage.setItem(`longline.session.${id}.document`, JSON.stringify(document));
    },
    [session.id, file, document],
  );
  await page.goto(`/sessions/${session.id}/context`);
  await tab.button("Save").click();
  await tab.button("Saved").waitFor();
  expect([repo.read("a.toml"), await onServer(session)]).toEqual(["tries = 4\n", undefined]);
});
