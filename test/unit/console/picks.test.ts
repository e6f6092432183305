import { expect, test } from "vitest";
import { setupFrom } from "../../../console/new-session/picks.ts";

test.each([
  ["/work/app", "/work/app/src", "/work/app/src"],
  ["/", "/srv", "/srv"],
  ["/work/app", "/work/app-old", "/work/app"],
  ["/work/app", "/elsewhere", "/work/app"],
])("with the root %s, a remembered %s starts a session in %s", (root, persistedStore, workdir) => {
  const runner = { id: "laptop", online: true, roots: [root], harnesses: [] };
  const inventory = { runners: [runner], harnesses: [], default_harness: null };
  const setup = setupFrom({ workdirs: { laptop: persistedStore } }, inventory, runner);
  expect(setup.request.workdir).toBe(workdir);
});
