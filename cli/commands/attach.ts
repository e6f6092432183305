import type { Command } from "commander";
import type { Client } from "../../runner/node-client.ts";
import { parseTyped } from "../../shared/session/slash-command.ts";
import { connect } from "../options/connect.ts";
import { findSession, shortId, shortPath, statusOf } from "../output/listing.ts";
import { oneLine, stderr, stdout } from "../output/terminal.ts";
import { Viewer } from "../session/viewer.ts";

export function addAttach(program: Command): void {
  program
    .command("attach")
    .description("follow a session and talk to it")
    .argument("[id]", "its id, or the start of it", "current")
    .option("--json", "print one event a line")
    .addHelpText(
      "after",
      `
Each line you type is a prompt, queued if the agent is busy. /cancel cancels the open turn.
Ctrl-C only detaches: the agent goes on.`,
    )
    .action(attach);
}

async function attach(id: string, { json = false }: { json?: boolean }): Promise<void> {
  const client = connect();
  const session = await findSession(client, id);
  const { session_id: sessionId, harness, workdir } = session;
  const { dim } = stdout.style;
  if (!json) {
    stdout.line(
      dim(
        `Session ${shortId(sessionId)} · ${oneLine(harness)} · ${shortPath(workdir)} · ${statusOf(session)}`,
      ),
    );
    stdout.line(dim("Type a prompt and press Enter. /cancel cancels the turn. Ctrl-C detaches."));
  }
  const viewer: Viewer = new Viewer({
    client,
    sessionId,
    after: undefined,
    aside: json ? stderr : stdout,
    json,
    shows: () => true,
    isLast: (event) => event.type === "state" && event.state === "ended",
    onLine: async (line, turnId) => {
      const note = await sendLine(client, sessionId, line.trim(), turnId);
      if (note) viewer.printer.say(dim(note));
    },
  });
  process.on("SIGINT", () => viewer.leave());
  if ((await viewer.done) === null) viewer.printer.say(dim("Detached. The session goes on."));
}

/** Sends a line, and returns what the person should be told, if anything. */
async function sendLine(
  client: Client,
  sessionId: string,
  line: string,
  turn_id: string,
): Promise<string | null> {
  if (line === "") return null;
  if (line === "/cancel")
    return (await client.cancel(sessionId)).turn_id ? null : "No turn is open.";
  const session = await client.get(sessionId);
  await client.prompt(sessionId, {
    ...parseTyped(line, session.commands),
    turn_id,
    when_busy: "queue",
  });
  return session.activity === "idle" ? null : "Queued.";
}
