import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { Client } from "../../runner/node-client.ts";
import { launchOptions } from "../../test/browser/chromium.ts";
import { eventually } from "../../test/support/eventually.ts";
import { OWNER_TOKEN, Stack } from "../../test/support/stack.ts";
import { Longline } from "../designs/longline.ts";
import { printTable, using } from "../measure.ts";
import { Tally } from "../tally.ts";
import { Workerd } from "../workerd.ts";

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
/** Past the last alarm that a turn leaves, and the time after which an object hibernates. */
const SETTLE_MS = 45_000;
const IDLE_MS = 90_000;
/** The index follows a turn's end by a request or two. */
const TRAIL_MS = 1000;

/** What Cloudflare would bill, counted in workerd at the hosted pace. */
export function cost() {
  return using([meteredServer, () => new Stack()], async ({ url }, stack) => {
    stack.configure();
    Object.assign(stack, { url, client: new Client({ url, token: OWNER_TOKEN, direct: true }) });
    await stack.startRunner();
    const rows = [];
    const read = async () => (await fetch(`${url}/assistant/meter`)).json();
    const count = async (name, work) => {
      const before = await read();
      const result = await work();
      await sleep(TRAIL_MS);
      const { totals, tables } = await read();
      const written = rise(before.tables, tables).filter(([, count]) => count > 0);
      rows.push([
        name,
        ...rise(before.totals, totals).map(([, count]) => count),
        written.map((pair) => pair.join(" ")).join(", "),
      ]);
      return result;
    };
    const longline = new Longline(stack);
    await (await longline.open()).close();
    const session = await count("Creating a session and starting its agent", () => longline.open());
    let turns = 0;
    const turn = async (step) => {
      await session.prompt(step);
      turns += 1;
      // The agent's own record, since asking the server would be counted.
      await eventually(
        () => stack.record().filter((it) => it.stamped).length === turns,
        undefined,
        120_000,
      );
    };
    await count("A turn of one chunk", () => turn({ count: 1 }));
    await count("A turn of 1,000 chunks at 100 a second, unwatched", () =>
      turn({ count: 1000, perSecond: 100 }),
    );
    await count("A turn of 6,000, unwatched", () => turn({ count: 6000, perSecond: 100 }));
    await session.follow(new Tally({}));
    await count("A turn of 1,000, watched", () => turn({ count: 1000, perSecond: 100 }));
    await count("A turn of 6,000, watched", () => turn({ count: 6000, perSecond: 100 }));

    const browser = await chromium.launch(launchOptions());
    try {
      const [page, { code }] = [await browser.newPage(), await stack.client.createSignInCode()];
      await count("Signing a console in on that session", async () => {
        await page.goto(`${url}/sessions/${session.id}#sign-in=${code}`);
        await page.getByRole("textbox").first().waitFor();
        await sleep(SETTLE_MS);
      });
      await count("90 idle seconds, with runner, keeper and console connected", () =>
        sleep(IDLE_MS),
      );
      if ((await stack.client.get(session.id)).activity !== "idle")
        throw new Error("The keeper was not connected.");
    } finally {
      await browser.close();
      await session.close();
    }
    printTable(
      [
        "",
        "Worker requests",
        "Object requests",
        "Socket messages",
        "Wakes",
        "Rows written",
        "Rows read",
        "Rows written, by table",
      ],
      rows,
    );
  });
}

const rise = (before, after) =>
  Object.entries(after).map(([name, count]) => [name, count - (before[name] ?? 0)]);

function meteredServer() {
  const workerd = new Workerd();
  cpSync(path("../../dist"), workerd.folder, { recursive: true });
  cpSync(path("../metered.js"), join(workerd.folder, "metered.js"));
  const config = readFileSync(path("../../dist/workerd.capnp"), "utf8")
    .replace("modules = [", 'modules = [(name = "metered.js", esModule = embed "metered.js"), ')
    .replace(/.*"LONGLINE_LOCAL".*\n/, "");
  return workerd.start(config, { LONGLINE_OWNER_TOKEN: OWNER_TOKEN });
}
