import type { Command } from "../../shared/schema/offer.ts";
import type { Machine } from "../machine.ts";

export type AddedCommand = Command;

export function addedCommands(_machine: Machine, _workdir: string): AddedCommand[] {
  return [];
}
