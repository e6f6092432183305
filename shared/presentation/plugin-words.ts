import type { PluginSource, PluginSummary } from "../schema/plugins.ts";
import { tally } from "../text.ts";

/** How the console and the command line both speak of a plugin. */

const SHORT_COMMIT_LENGTH = 7;

export function contentsOf({ counts }: PluginSummary): string {
  const held = { command: counts.commands, skill: counts.skills, "MCP server": counts.mcp_servers };
  return tally(held, ", ") || "Nothing that an agent can be given";
}

/** Empty if all of it is in use. */
export function troublesOf({ counts }: PluginSummary): string {
  return tally({ problem: counts.diagnostics, "unsupported part": counts.unsupported }, ", ");
}

export function originOf({ location, subdirectory, ref, commit }: PluginSource): string {
  const details = [
    subdirectory,
    ref === commit ? null : ref,
    commit?.slice(0, SHORT_COMMIT_LENGTH),
  ];
  const known = details.filter(Boolean).join(", ");
  return `${location ?? "An uploaded ZIP file"}${known && ` (${known})`}`;
}

/** A command as a person would type it. */
export function usageOf({ name, hint }: { name: string; hint: string | null }): string {
  return hint ? `/${name} ${hint}` : `/${name}`;
}
