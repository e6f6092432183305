import type { AgentCapabilities, McpServer } from "@agentclientprotocol/sdk";
import { MCP_SERVER_NAME } from "../../shared/schema/keeper-link.ts";
import type { KeeperSpec } from "../keeper-spec.ts";
import type { Reporter } from "./reporter.ts";

export interface Offering {
  spec: KeeperSpec;
  harness: string;
  capabilities: AgentCapabilities;
  reporter: Reporter;
  /** Where Longline's own tools are. */
  assistant: { url: string; token: string };
}

/** The MCP servers to give an agent, by the transports that it advertises. */
export async function mcpServersFor({ capabilities, assistant }: Offering): Promise<McpServer[]> {
  if (!capabilities.mcpCapabilities?.http) return [];
  const headers = [{ name: "Authorization", value: `Bearer ${assistant.token}` }];
  return [{ type: "http", name: MCP_SERVER_NAME, url: assistant.url, headers }];
}
