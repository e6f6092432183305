import { afterEach, expect, test } from "vitest";
import { KEY } from "./agents.ts";
import { Rig } from "./rig.ts";

const rig = new Rig();
afterEach(() => rig.stop());

test("takes no MCP tools in a folder until the person has trusted it", async () => {
  await rig.start({ env: { GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "" } });
  const session = await rig.session();
  const toolsOffered = async () => {
    const task = rig.model.task();
    expect(await rig.turn(session, task)).toMatchObject({ text: task.answer });
    return task.requests[0].tools.map((it) => it.function.name);
  };
  expect(await toolsOffered()).not.toContain("mcp_assistant_assistant_context");

  const trust = JSON.stringify({ [rig.stack.workspace]: "TRUST_FOLDER" });
  rig.writeHome({ ".gemini/trustedFolders.json": trust });
  await rig.stack.client.reload(session.id);
  expect(await toolsOffered()).toContain("mcp_assistant_assistant_context");
});
