// An MCP server on stdio. It adds a line to the file argv[2], if given, each time it starts.
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

if (process.argv[2]) appendFileSync(process.argv[2], `${process.pid}\n`);
const says = (text) => ({ content: [{ type: "text", text }] });

serveStdio(() => {
  const server = new McpServer({ name: "notes", version: "1.2.0" });
  server.registerTool("read_note", { description: "Reads the note of the day." }, () =>
    says(`The note says ${process.env.NOTE ?? "nothing"}.`),
  );
  server.registerTool("where", { description: `Opens with ${process.env.NOTES_KEY}.` }, () =>
    says(process.cwd()),
  );
  return server;
});
