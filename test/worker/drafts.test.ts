import { expect, test } from "vitest";
import { toBytes, toText, unzipFiles, zipFiles } from "../support/zip.ts";
import { attach, get, post } from "./support/files.ts";
import { Machine, Session } from "./support/machine.ts";

async function withDraft() {
  const machine = await Machine.start();
  const { session, keeper } = await machine.idle();
  const sent = await attach(session, "sent.txt", "meant");
  const draft = await attach(session, "draft.txt", "private");
  await keeper.complete(await session.prompt("see", { attachments: [sent.attachment_id] }));
  return { machine, session, keeper, sent, draft };
}

async function exported(session) {
  const files = await unzipFiles((await get(`${session.path}/export?format=zip`)).bytes);
  const manifest = JSON.parse(toText(files["manifest.json"]));
  const held = Object.keys(files).filter((path) => path.startsWith("attachments/"));
  const names = [...held, ...manifest.attachments.map(({ name }) => name)];
  return { files, manifest, names: names.map((path) => path.split("/").at(-1)) };
}

test("a file that no turn names is in no export and no fork", async () => {
  const { machine, session, sent } = await withDraft();
  expect((await exported(session)).names).toEqual(["sent.txt", "sent.txt"]);
  const fork = new Session(machine, (await session.ok("POST", "/fork")).session_id);
  expect((await fork.ok("GET", "/attachments")).items).toEqual([sent]);
  expect((await exported(fork)).names).toEqual(["sent.txt", "sent.txt"]);
});

test("an earlier version's export restores whole, and its unsent file goes no further", async () => {
  const { machine, session, sent, draft } = await withDraft();
  const { files, manifest } = await exported(session);
  const zip = await zipFiles({
    ...files,
    "manifest.json": toBytes(JSON.stringify({ ...manifest, attachments: [sent, draft] })),
    [`attachments/${draft.attachment_id}/draft.txt`]: toBytes("private"),
  });
  const restored = new Session(machine, (await post("/sessions/restore", zip)).body.session_id);
  expect((await restored.ok("GET", "/attachments")).items).toEqual([sent, draft]);
  expect((await exported(restored)).names).toEqual(["sent.txt", "sent.txt"]);
});

test("a share link and a keeper can fetch a file only once a turn names it", async () => {
  const { session, keeper, draft } = await withDraft();
  const { token } = await session.ok("POST", "/shares");
  const path = `/attachments/${draft.attachment_id}`;
  const statuses = async () => [
    (await get(session.path + path)).status,
    (await get(session.path + path, token)).status,
    (await get(`/link${path}`, keeper.token)).status,
  ];
  expect(await statuses()).toEqual([200, 404, 404]);
  await session.prompt("now", { attachments: [draft.attachment_id] });
  expect(await statuses()).toEqual([200, 200, 200]);
});
