import type { Command } from "../../shared/schema/offer.ts";
import type { Machine } from "../machine.ts";
import type { Template } from "./template.ts";

export interface AddedCommand {
  command: Command;
  template: Template;
}

export function addedCommands(_machine: Machine, _workdir: string): AddedCommand[] {
  return [];
}
