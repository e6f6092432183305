import { statSync } from "node:fs";
import { open } from "node:fs/promises";
import type { Command } from "commander";
import { SetupError } from "../../runner/system/files.ts";
import { webStreamOf } from "../../runner/system/web-stream.ts";
import { messageOf } from "../../shared/errors.ts";
import { formatBytes, MAX_RESTORE_BYTES } from "../../shared/limits.ts";
import { connect } from "../options/connect.ts";
import { absolute } from "../options/places.ts";
import { announce } from "../output/listing.ts";

interface RestoreFlags {
  harness?: string;
  account?: string;
  runner?: string;
  dir?: string;
  title?: string;
}

export function addRestore(program: Command): void {
  program
    .command("restore")
    .description("make a session from a ZIP export")
    .argument("<file>", "what `export --format zip` wrote")
    .option("--harness <id>", "which agent (default: the same, if it can run)")
    .option("--account <name>", "an account from the runner's config")
    .option("--runner <name>", "which machine")
    .option("--dir <dir>", "where the agent works (default: the same, if a runner allows it)")
    .option("--title <title>", "the session's title")
    .action(restore);
}

async function restore(file: string, { dir, ...rest }: RestoreFlags): Promise<void> {
  const path = absolute(file);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || found.isDirectory()) throw new SetupError(`${path} is not a file.`);
  if (found.size > MAX_RESTORE_BYTES) {
    throw new SetupError(`An export is limited to ${formatBytes(MAX_RESTORE_BYTES)}.`);
  }
  const opened = await open(path).catch((cause) => {
    throw new SetupError(`${path} cannot be read: ${messageOf(cause)}`, { cause });
  });
  const content = webStreamOf(opened.createReadStream());
  const workdir = dir === undefined ? undefined : absolute(dir);
  announce("Restored", await connect().library.restore(content, { ...rest, workdir }));
}
