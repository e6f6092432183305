import type { PluginSource, PluginSummary } from "./schema/plugins.ts";

/** How the console and the command line both speak of a plugin. */

const SHORT_COMMIT_LENGTH = 7;

function some(count: number, noun: string): string[] {
  return count === 0 ? [] : [`${count} ${noun}${count === 1 ? "" : "s"}`];
}

export function contentsOf({ counts }: PluginSummary): string {
  const parts = [
    ...some(counts.commands, "command"),
    ...some(counts.skills, "skill"),
    ...some(counts.mcp_servers, "MCP server"),
  ];
  return parts.join(", ") || "Nothing that an agent can be given";
}

/** Empty if all of it is in use. */
export function troublesOf({ counts }: PluginSummary): string {
  const parts = [
    ...some(counts.diagnostics, "problem"),
    ...some(counts.unsupported, "unsupported part"),
  ];
  return parts.join(", ");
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
