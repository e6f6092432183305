import type { Command } from "../../shared/schema/offer.ts";
import type { AddedCommand } from "../plugins/added-commands.ts";
import type { Reporter } from "./reporter.ts";

/** The session's slash commands: the agent's own, and those that this machine adds. */
export class Commands {
  readonly #reporter: Reporter;
  #reported = "";

  constructor(reporter: Reporter, _added: readonly AddedCommand[]) {
    this.#reporter = reporter;
  }

  /** The agent's session is open, and is about to be reported so. */
  opened(): void {
    // Nothing is added.
  }

  /** Agents repeat their list freely, and each repeat would be stored. */
  advertised(commands: Command[]): void {
    const text = JSON.stringify(commands);
    if (text !== this.#reported) this.#reporter.event({ type: "available_commands", commands });
    this.#reported = text;
  }

  /** What the agent is given for a turn that is the command `name`. `prompt` is `/name input`. */
  expand(_name: string, prompt: string): string {
    return prompt;
  }
}
