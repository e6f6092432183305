import type { Answerers } from "../../shared/schema/question.ts";
import type { SETTINGS_QUESTIONS } from "../../shared/schema/settings.ts";
import type { Machine } from "../machine.ts";

export function settingsAnswerers(_machine: Machine): Answerers<typeof SETTINGS_QUESTIONS> {
  return {};
}
