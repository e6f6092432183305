import type { LIBRARY_QUESTIONS } from "../../shared/schema/library.ts";
import type { Answerers } from "../../shared/schema/question.ts";
import type { Machine } from "../machine.ts";

export function libraryAnswerers(_machine: Machine): Answerers<typeof LIBRARY_QUESTIONS> {
  return {};
}
