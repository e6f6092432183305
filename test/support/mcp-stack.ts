import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Stack } from "./stack.ts";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
export const NOTES_SERVER = beside("notes-server.mjs");

export const variable = (name) => `\${${name}}`;

/** An entry for the server in notes-server.mjs, and the processes that it has run as. */
export function notesServer(stack, more = {}) {
  const log = join(stack.root, `starts-${crypto.randomUUID()}`);
  return {
    entry: { transport: "stdio", command: process.execPath, args: [NOTES_SERVER, log], ...more },
    starts: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(Number) : []),
  };
}

export function writeMcpFile(directory, mcpServers) {
  writeFileSync(join(directory, ".mcp.json"), JSON.stringify({ mcpServers }, null, 2));
}

/** A stack whose harness `caller` takes every transport, and `stdio-only` just that one. */
export function startMcpStack({ env = {}, allow = ["extensions"] } = {}) {
  const command = [process.execPath, beside("mcp-agent.mjs")];
  const harnesses = { caller: { command }, "stdio-only": { command: [...command, "{}"] } };
  return Stack.start({ agents: {}, config: { allow, harnesses }, env });
}

export async function runnerOf(stack) {
  return (await stack.client.describe()).runners[0].id;
}

export const noticesOf = (session, code) =>
  session.all("notice").flatMap((it) => (it.code === code ? it.message : []));

/** All that the server has stored or printed, and the logs of the runner and its keepers. */
export function everythingKept(stack) {
  const files = readdirSync(stack.data, { recursive: true, withFileTypes: true })
    .filter((it) => it.isFile() && !it.parentPath.startsWith(stack.paths.mcp))
    .filter((it) => !it.parentPath.startsWith(stack.paths.epochs))
    .map((it) => readFileSync(join(it.parentPath, it.name), "latin1"));
  return [...files, stack.server.output, stack.runner.output].join("\n");
}
