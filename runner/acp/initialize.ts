import {
  type AgentCapabilities,
  type ClientContext,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk";
import { VERSION } from "../../shared/version.ts";

export async function initialize(agent: ClientContext): Promise<AgentCapabilities> {
  const answer = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientInfo: { name: "longline", version: VERSION },
    clientCapabilities: {
      fs: { readTextFile: false, writeTextFile: false },
      terminal: false,
      // Without this, agents mix their warnings into the model's answer.
      session: { notices: {} },
    },
  });
  if (answer.protocolVersion === PROTOCOL_VERSION) return answer.agentCapabilities ?? {};
  throw new Error(
    `The agent speaks ACP ${answer.protocolVersion}, and Longline speaks ${PROTOCOL_VERSION}.`,
  );
}
