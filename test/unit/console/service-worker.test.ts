import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";

const source = readFileSync(
  new URL("../../../console/public/service-worker.js", import.meta.url),
  "utf8",
);

/** No browser lets a test tap a notice, so the worker's handler is given the event by hand. */
async function tap(openPaths) {
  const [handlers, done] = [{}, []];
  const tabs = openPaths.map((path) => ({
    url: `https://a.test${path}`,
    focus: () => done.push(`focus ${path}`),
  }));
  const clients = { matchAll: async () => tabs, openWindow: (path) => done.push(`open ${path}`) };
  const addEventListener = (name, handler) => Object.assign(handlers, { [name]: handler });
  runInNewContext(source, { self: { clients, addEventListener }, URL });
  await new Promise((waitUntil) =>
    handlers.notificationclick({
      notification: { data: "/sessions/a", close: () => undefined },
      waitUntil,
    }),
  );
  return done;
}

test("tapping a notice goes to the tab that has its session, or opens one", async () => {
  expect(await tap(["/sessions/b", "/sessions/a/context"])).toEqual(["focus /sessions/a/context"]);
  expect(await tap(["/sessions/b"])).toEqual(["open /sessions/a"]);
});
