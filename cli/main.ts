#!/usr/bin/env node
import { Command } from "commander";
import { hasCode } from "../runner/system/files.ts";
import { VERSION } from "../shared/version.ts";
import { addActivity } from "./commands/activity.ts";
import { addAgents } from "./commands/agents.ts";
import { addAttach } from "./commands/attach.ts";
import { addDemoAgent } from "./commands/demo-agent.ts";
import { addDeploy } from "./commands/deploy.ts";
import { addDiff } from "./commands/diff.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addExport } from "./commands/export.ts";
import { addFork } from "./commands/fork.ts";
import { addImport } from "./commands/import.ts";
import { addLogin } from "./commands/login.ts";
import { addLs } from "./commands/ls.ts";
import { addMcp } from "./commands/mcp.ts";
import { addPlugins } from "./commands/plugins.ts";
import { addRestore } from "./commands/restore.ts";
import { addRm } from "./commands/rm.ts";
import { addRun } from "./commands/run.ts";
import { addRunner } from "./commands/runner.ts";
import { addSearch } from "./commands/search.ts";
import { addServe } from "./commands/serve.ts";
import { addService } from "./commands/service.ts";
import { addSettings } from "./commands/settings.ts";
import { addShell } from "./commands/shell.ts";
import { addSkills } from "./commands/skills.ts";
import { addStop } from "./commands/stop.ts";
import { addTitle } from "./commands/title.ts";
import { addTrust } from "./commands/trust.ts";
import { addUp } from "./commands/up.ts";
import { addWorktrees } from "./commands/worktrees.ts";
import { explain } from "./explain.ts";
import { stderr, stdout } from "./terminal.ts";

const program = new Command("longline")
  .description("Run coding agents on your own machine. Watch, steer and approve from anywhere.")
  .version(VERSION)
  .showHelpAfterError("Add --help to see what it takes.")
  .addHelpText(
    "after",
    `
To begin:
  longline up                                  in one terminal, in your project
  longline run "look around" --harness demo    in another

Environment:
  LONGLINE_URL, LONGLINE_TOKEN   the server to use; not needed after \`up\`
  LONGLINE_OWNER_TOKEN           the server's secret; made and kept if not set
  NO_COLOR                       turns colour off`,
  );

for (const add of [
  addUp,
  addServe,
  addRunner,
  addRun,
  addLs,
  addAttach,
  addSearch,
  addFork,
  addImport,
  addTitle,
  addExport,
  addRestore,
  addActivity,
  addShell,
  addAgents,
  addMcp,
  addTrust,
  addPlugins,
  addSkills,
  addSettings,
  addDiff,
  addWorktrees,
  addRm,
  addStop,
  addDoctor,
  addDeploy,
  addLogin,
  addService,
  addDemoAgent,
]) {
  add(program);
}

for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    // A reader that has had enough, as `head` does, or a terminal that has closed.
    if (!hasCode(error, "EPIPE", "EIO")) throw error;
    if (process.listenerCount("SIGHUP") === 0) process.exit(1);
  });
}

try {
  await program.parseAsync();
} catch (error) {
  stdout.endLine();
  stderr.line(`${stderr.style.red("longline:")} ${explain(error)}`);
  process.exitCode = 1;
}
await Promise.all([stdout.flushed(), stderr.flushed()]);
process.exit();
