import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { CATALOGUE } from "../../shared/catalogue.ts";

const SCRIPTED_AGENT = new URL("scripted-agent.mjs", import.meta.url).href;

/**
 * Makes `registry` the only one that the stack's npm can reach. Returns a PATH with npx on it, and
 * none of the agents that are installed on this machine.
 */
export function confineDownloads(stack, registry) {
  const npmrc = [
    `registry=${registry.url}`,
    `https-proxy=${registry.url}`,
    "noproxy=127.0.0.1",
    "fetch-retries=0",
  ];
  writeFileSync(join(stack.home, ".npmrc"), npmrc.join("\n"));
  const PATH = stack.folder("bin");
  symlinkSync(process.execPath, join(PATH, "node"));
  for (const each of ["npx", "sh"]) symlinkSync(which.sync(each), join(PATH, each));
  return PATH;
}

/** Publishes the scripted agent, with these traits, under the name of a catalogue agent's package. */
export function publishAgent(stack, registry, harness, traits = {}) {
  const { command, packages } = CATALOGUE.get(harness);
  const [, name, version] = /^(.+)@(.+)$/.exec(packages[0]);
  const source = `process.argv[2] = ${JSON.stringify(JSON.stringify(traits))}; import("${SCRIPTED_AGENT}");`;
  registry.publish(
    stack.folder(`published/${harness}`),
    { name, version, bin: { [command[0]]: "agent.cjs" } },
    { "agent.cjs": `#!/usr/bin/env node\n${source}\n` },
  );
}
