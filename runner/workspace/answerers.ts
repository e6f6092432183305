import type { Answerers } from "../../shared/schema/question.ts";
import type { WORKSPACE_QUESTIONS } from "../../shared/schema/workspace.ts";
import type { Machine } from "../machine.ts";

export function workspaceAnswerers(_machine: Machine): Answerers<typeof WORKSPACE_QUESTIONS> {
  return {};
}
