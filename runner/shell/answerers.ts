import type { Answerers } from "../../shared/schema/question.ts";
import type { SHELL_QUESTIONS } from "../../shared/schema/shell.ts";
import type { Machine } from "../machine.ts";

export function shellAnswerers(_machine: Machine): Answerers<typeof SHELL_QUESTIONS> {
  return {};
}
