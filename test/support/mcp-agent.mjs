// An ACP agent that connects to its MCP servers once, as real ones do. A prompt `SERVER TOOL` calls
// that tool and says the result. Any other says, as JSON, the servers that the agent was given.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const mcpCapabilities = JSON.parse(process.argv[2] ?? '{"http": true, "sse": true}');
const send = (frame) => console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }));
const asMap = (pairs) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
const clients = new Map();
let given = [];

async function connect({ type, url, headers, command, args, env }) {
  const client = new Client({ name: "agent", version: "0" });
  const Remote = type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  await client.connect(
    type
      ? new Remote(new URL(url), { requestInit: { headers: asMap(headers) } })
      : new StdioClientTransport({ command, args, env: asMap(env) }),
  );
  return client;
}

async function open({ mcpServers }) {
  given = mcpServers.filter(({ name }) => name !== "assistant");
  for (const server of given) clients.set(server.name, connect(server));
  await Promise.allSettled(clients.values());
  return { sessionId: randomUUID() };
}

async function answer(prompt) {
  const [server, name] = prompt.split(" ");
  if (!name) return JSON.stringify(given);
  const client = await clients.get(server);
  return client ? (await client.callTool({ name })).content[0].text : `No ${server}.`;
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, mcpCapabilities },
  }),
  "session/new": open,
  "session/load": open,
  async "session/prompt"({ sessionId, prompt: [{ text }] }) {
    const said = await answer(text).catch((error) => `Failed: ${error.message}`);
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: said } };
    send({ method: "session/update", params: { sessionId, update } });
    return { stopReason: "end_turn" };
  },
};

createInterface(process.stdin)
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) send({ id, result: await methods[method](params) });
  })
  .on("close", () => process.exit(0));
