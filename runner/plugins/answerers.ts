import type { PLUGIN_QUESTIONS } from "../../shared/schema/plugins.ts";
import type { Answerers } from "../../shared/schema/question.ts";
import type { Machine } from "../machine.ts";

export function pluginAnswerers(_machine: Machine): Answerers<typeof PLUGIN_QUESTIONS> {
  return {};
}
