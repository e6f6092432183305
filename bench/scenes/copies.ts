import { createHash } from "node:crypto";
import { createWriteStream, openAsBlob } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { script } from "../../test/support/follower.ts";
import { Stack } from "../../test/support/stack.ts";
import { figure, memoryOf, printTable, timed, times, using, workerdOf } from "../measure.ts";

/** Memory rises until garbage is collected, so only a session several times larger shows a bound. */
const SIZES_MB = [200, 600];
/** An export's reader waits this long first. A server that ran ahead of it would fill its memory. */
const STALL_MS = 3000;

/** How far workerd's memory rises while it copies a session, each time from a fresh start. */
export function copies() {
  return using([Stack.start], async (stack) => {
    const { library } = stack.client;
    const columns = [];
    for (const mb of SIZES_MB) {
      const id = await filled(stack, mb);
      const [zip, made] = [join(stack.root, `${mb}.zip`), []];
      const save = async (format, file) => {
        const content = await library.export(id, format);
        await sleep(STALL_MS);
        await pipeline(content, createWriteStream(file));
      };
      const column = {};
      for (const [name, work] of Object.entries({
        Fork: async () => made.push(await library.fork(id, { harness: "demo" })),
        "Export as Markdown": () => save("md", "/dev/null"),
        "Export as JSONL": () => save("jsonl", "/dev/null"),
        "Export as a ZIP": () => save("zip", zip),
        Restore: async () => made.push(await library.restore(await openAsBlob(zip))),
      })) {
        column[name] = await measured(stack, work);
      }
      const original = await digestOf(library, id);
      for (const { session_id } of made) {
        if ((await digestOf(library, session_id, original.bytes)).hash !== original.hash)
          throw new Error("A copy differs.");
      }
      columns.push(column);
    }
    const [small, large] = columns;
    const cell = ({ rise, ms }) => `${figure(rise)} MB, ${figure(ms / 1000)} s`;
    printTable(
      [
        "Rise in workerd's memory",
        ...SIZES_MB.map((mb) => `${mb} MB session`),
        "Ratio of the rises",
      ],
      Object.keys(small).map((name) => [
        name,
        cell(small[name]),
        cell(large[name]),
        times(large[name].rise / small[name].rise),
      ]),
    );
  });
}

/** Two fifths of it is text, two fifths large tool results, and a fifth attachments that do not compress. */
async function filled(stack, mb) {
  const { session_id: id } = await stack.client.create({ harness: "scripted" });
  const attachments = [];
  for (let n = 0; n < mb / 50; n += 1) {
    const content = createHash("shake128", { outputLength: 10e6 }).update(`${n}`).digest();
    attachments.push(
      (await stack.client.library.attach(id, { name: "noise.bin", content })).attachment_id,
    );
  }
  const outputs = Array.from({ length: mb / 25 }, (_, n) => ({
    bigOutput: { id: `big-${n}`, bytes: 10e6 },
  }));
  const text = script({ stamped: { count: mb * 400, bytes: 1000 } }, ...outputs);
  const session = await stack.client.openSession(id);
  for await (const event of session.prompt({ text, attachments }))
    if (event.type === "turn_failed") throw new Error(event.message);
  await session.close();
  return id;
}

async function measured(stack, work) {
  await stack.killServer();
  await stack.startServer();
  await stack.client.list();
  const workerd = workerdOf(stack);
  const before = memoryOf(workerd);
  const ms = await timed(work);
  return { ms, rise: memoryOf(workerd, "VmHWM") - before };
}

/** Of the start of a session's JSONL, since a copy has two events more. */
async function digestOf(library, id, most = Number.POSITIVE_INFINITY) {
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const chunk of await library.export(id, "jsonl")) {
    hash.update(chunk.subarray(0, Math.max(0, Math.min(chunk.length, most - bytes))));
    bytes += chunk.length;
  }
  return { hash: hash.digest("hex"), bytes };
}
