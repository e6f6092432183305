import fuzzysort from "fuzzysort";
import type { Command } from "../../shared/client/index.ts";

export interface Said {
  text: string;
  command: string | null;
}

/** Only a name that the agent offers is a command: `/etc/hosts is wrong` is a sentence. */
export function parseTyped(typed: string, offered: readonly Command[]): Said {
  const [, name, input = ""] = /^\/(\S+)\s*(.*)$/s.exec(typed) ?? [];
  const command = offered.find((each) => each.name === name);
  return command ? { command: command.name, text: input } : { command: null, text: typed };
}

export function typedText({ text, command }: Said): string {
  return command ? `/${command} ${text}`.trimEnd() : text;
}

/** What follows the slash, while a command's name is all that has been typed. */
export function nameBeingTyped(typed: string): string | null {
  return /^\/([^\s/]*)$/.exec(typed)?.[1] ?? null;
}

export function commandsLike(name: string, offered: readonly Command[]): readonly Command[] {
  if (name === "") return offered;
  return fuzzysort
    .go(name, offered, { key: "name", limit: 0, threshold: 0 })
    .map((match) => match.obj);
}
