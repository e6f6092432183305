import type { Command } from "commander";
import type { Summary } from "../../runner/node-client.ts";
import { shorten } from "../../shared/text.ts";
import { connect } from "../connection.ts";
import { wholeNumber } from "../flags.ts";
import { allSessions, shortId, shortPath, statusOf } from "../listing.ts";
import { invocation, oneLine, spelledOut, stderr, stdout } from "../terminal.ts";

const TITLE_LENGTH = 50;

export function addLs(program: Command): void {
  program
    .command("ls")
    .description("list sessions, newest first")
    .option("--limit <count>", "how many to list", wholeNumber(1, 1_000_000), 30)
    .option("--json", "print one summary a line")
    .action(ls);
}

async function ls({ limit, json }: { limit: number; json?: boolean }): Promise<void> {
  const sessions: Summary[] = [];
  for await (const session of allSessions(connect())) {
    if (sessions.push(session) > limit) break;
  }
  const shown = sessions.slice(0, limit);
  if (json) for (const session of shown) stdout.line(spelledOut(JSON.stringify(session)));
  else if (shown.length > 0) printTable(shown);
  else
    stdout.line(
      `No sessions yet. Start one with: ${invocation()} run "Look around" --harness demo`,
    );
  if (sessions.length > limit)
    stderr.line(stderr.style.dim("There are more. Raise --limit to see them."));
}

function printTable(sessions: Summary[]): void {
  const heading = ["ID", "STATUS", "HARNESS", "UPDATED", "DIRECTORY", "TITLE"];
  const rows = sessions.map((session) => [
    shortId(session.session_id),
    statusOf(session),
    oneLine(session.harness),
    ago(session.updated_at),
    shortPath(session.workdir),
    shorten(oneLine(session.title ?? ""), TITLE_LENGTH),
  ]);
  const widths = heading.map((name, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), name.length),
  );
  const aligned = (row: string[]): string =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd();
  const { dim, yellow } = stdout.style;
  stdout.line(dim(aligned(heading)));
  for (const [at, row] of rows.entries()) {
    stdout.line(sessions[at]?.activity === "waiting" ? yellow(aligned(row)) : aligned(row));
  }
}

function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}
