import type { Command } from "commander";
import type { ChangedFile, FileDiff } from "../../runner/node-client.ts";
import { SetupError } from "../../runner/system/files.ts";
import { NOT_SHOWN } from "../../shared/presentation/not-shown.ts";
import { connect } from "../options/connect.ts";
import { findSession, shortPath } from "../output/listing.ts";
import { escapeControls, stderr, stdout } from "../output/terminal.ts";

export function addDiff(program: Command): void {
  program
    .command("diff")
    .description("show what is uncommitted in a session's working directory")
    .argument("[id]", "the session's id, or the start of it", "current")
    .argument("[paths...]", "only these files or directories, from the working directory")
    .option("--stat", "list the files, without their lines")
    .action(diff);
}

async function diff(id: string, paths: string[], { stat }: { stat?: boolean }): Promise<void> {
  const client = connect();
  const { session_id, workdir } = await findSession(client, id);
  const { repository, files, truncated } = await client.workspace.changes(session_id);
  if (!repository) throw new SetupError(`${shortPath(workdir)} is not in a git repository.`);
  const prefixes = paths.map((path) => `${path}/`.replace(/^\.\//, "").replace(/\/+$/, "/"));
  const wanted = files.filter(
    ({ path }) => paths.length === 0 || prefixes.some((prefix) => `${path}/`.startsWith(prefix)),
  );
  for (const file of wanted) {
    if (stat) stdout.line(headingOf(file));
    else printFile(file, await client.workspace.diff(session_id, file));
  }
  if (wanted.length === 0) stderr.line("No uncommitted changes.");
  if (truncated) stderr.line(`Only the first ${files.length} changed files were looked at.`);
}

function headingOf({ path, previous_path, status, lines }: ChangedFile): string {
  const { bold, green, red } = stdout.style;
  const name = escapeControls(previous_path ? `${previous_path} -> ${path}` : path);
  const counts = lines ? `  ${green(`+${lines.added}`)} ${red(`-${lines.removed}`)}` : "";
  return `${status.padEnd(10)} ${bold(name.replaceAll("\n", "\\n"))}${counts}`;
}

function printFile(file: ChangedFile, { kind, patch, truncated, mode }: FileDiff): void {
  const { cyan, dim, green, red } = stdout.style;
  const colours: Record<string, (text: string) => string> = { "+": green, "-": red, "@": cyan };
  stdout.line(headingOf(file));
  if (mode) stdout.line(dim(escapeControls(`Mode ${mode.before} -> ${mode.after}`)));
  if (patch === "") stdout.line(dim(NOT_SHOWN[kind]));
  for (const line of patch.split(/\r?\n/).slice(0, -1))
    stdout.line((colours[line.charAt(0)] ?? String)(escapeControls(line)));
  if (truncated) stdout.line(dim("The rest of this diff is too long to show."));
  stdout.line();
}
