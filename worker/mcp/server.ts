import { type CallToolResult, createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { LonglineError } from "../../shared/errors.ts";
import { MAX_BODY_BYTES } from "../../shared/limits.ts";
import { MCP_SERVER_NAME } from "../../shared/schema/mcp.ts";
import { VERSION } from "../../shared/version.ts";
import type { Tool, ToolScope } from "./tools.ts";

/** Answers one MCP request. The server is stateless: all that it knows is in the session. */
export function serveMcp(request: Request, tools: Tool[], scope: ToolScope): Promise<Response> {
  const handler = createMcpHandler(() => serverFor(tools, scope), {
    maxRequestBodySize: MAX_BODY_BYTES,
  });
  return handler.fetch(request);
}

function serverFor(tools: Tool[], scope: ToolScope): McpServer {
  const server = new McpServer({ name: MCP_SERVER_NAME, version: VERSION });
  for (const { name, description, input, readOnly, run } of tools) {
    const config = { description, inputSchema: input, annotations: { readOnlyHint: readOnly } };
    server.registerTool(name, config, (args) => run(scope, args).then(asResult, asRefusal));
  }
  return server;
}

function asResult(value: object): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }] };
}

function asRefusal(error: unknown): CallToolResult {
  if (!(error instanceof LonglineError)) throw error;
  return { isError: true, content: [{ type: "text", text: error.message }] };
}
