import type { Summary, TurnInput } from "../runner/node-client.ts";

/** A typed line as a turn. It is a slash command only if the agent offers one by that name. */
export function turnFrom(line: string, { commands }: Summary): TurnInput {
  const [, name, input = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
  return commands.some((command) => command.name === name)
    ? { command: name, text: input }
    : { text: line };
}
