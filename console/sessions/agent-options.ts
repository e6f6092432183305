import type { ConfigOption, OptionValue } from "../../shared/client/index.ts";
import { isMode } from "../../shared/session/choices.ts";
import type { Choice } from "../ui/field.tsx";

/** Whether an option is the model or the mode, which get pickers of their own. */
export function isMain(option: ConfigOption): boolean {
  return isMode(option) || option.category === "model" || option.id === "model";
}

/** An agent may be set to a value that it does not list, such as a model from its own config. */
export function choicesOf({ options, current_value }: ConfigOption): Choice<OptionValue>[] {
  const listed = options.some(({ value }) => value === current_value);
  return listed ? options : [{ value: current_value, name: String(current_value) }, ...options];
}
