import { isRecord } from "../../shared/json.ts";

/** Tool names to patterns to `allow`, `ask` or `deny`. Both take wildcards, and the last match wins. */
export type Rules = Record<string, Record<string, string>>;

/** Rules to follow the person's `own`: each of `tools` then asks, except where theirs deny it. */
export function askingRules(own: unknown, tools: readonly string[]): Rules {
  // The agent merges rules by name, in place. A different name for the tool puts our rules last.
  return Object.fromEntries(tools.map((tool) => [`${tool.slice(0, -1)}?`, rulesFor(own, tool)]));
}

function rulesFor(own: unknown, tool: string): Record<string, string> {
  const rules = new Map([["*", "ask"]]);
  for (const [name, rule] of Object.entries(isRecord(own) ? own : {})) {
    if (!matches(name, tool)) continue;
    for (const [pattern, action] of Object.entries(isRecord(rule) ? rule : { "*": rule })) {
      rules.delete(pattern);
      // The action is printed as `***` where its pattern looks like the name of a secret.
      rules.set(pattern, action === "allow" || action === "ask" ? "ask" : "deny");
    }
  }
  return Object.fromEntries(rules);
}

function matches(wildcard: string, name: string): boolean {
  const escaped = wildcard.replace(/[^\w*?]/g, "\\$&");
  return new RegExp(`^${escaped.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(name);
}
