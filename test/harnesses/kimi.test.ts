import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { agent, Rig, TURN_DEADLINE_MS } from "./rig.ts";

const rig = new Rig();
afterEach(() => rig.stop());

test("in a Git repository, edits without asking even under deny, which says so and still stops its commands", async () => {
  await rig.start();
  execFileSync("git", ["init", "--quiet", rig.stack.workspace]);
  const session = await rig.session({ permissions: "deny" });
  const [edited, touched] = [rig.newFile(), rig.newFile()];
  const calls = [agent.write(edited.path, "hello\n"), agent.shell(`touch ${touched.name}`)];
  await session.ends(await session.send(rig.model.task(...calls).prompt), TURN_DEADLINE_MS);
  expect(session.all("permission_asked").map((it) => it.tool_call.kind)).toEqual(["execute"]);
  expect([edited.path, touched.path].map(existsSync)).toEqual([true, false]);
  expect((await session.sees("notice", { code: "may_not_ask" })).message).toContain("edits files");
});
