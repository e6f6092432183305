import type { MCP_QUESTIONS } from "../../shared/schema/mcp.ts";
import type { Answerers } from "../../shared/schema/question.ts";
import type { Machine } from "../machine.ts";

export function mcpAnswerers(_machine: Machine): Answerers<typeof MCP_QUESTIONS> {
  return {};
}
