import { traitsOf } from "../catalogue.ts";
import { LonglineError, onOffer } from "../errors.ts";
import type { ConfigOption, OptionValue } from "../schema/offer.ts";

/** The option with this id, if it offers this value. Otherwise refuses, naming what is on offer. */
export function requireOffered(
  offered: readonly ConfigOption[],
  id: string,
  value: OptionValue,
): ConfigOption {
  const option = offered.find((each) => each.id === id);
  if (!option) {
    const ids = offered.map((each) => each.id);
    throw new LonglineError("UnknownConfigOption", `There is no option "${id}". ${onOffer(ids)}`, {
      offered: ids,
    });
  }
  const values = option.options.map((each) => each.value);
  // An agent may be set to a value that it does not list, such as a model from its own config.
  if (value !== option.current_value && !values.includes(typedFor(option, value))) {
    throw new LonglineError(
      "UnknownConfigOption",
      `The option "${id}" has no value "${value}". ${onOffer(values.map(String))}`,
      { offered: values },
    );
  }
  return option;
}

/** A command line has only text, so a switch also takes "true" and "false". */
export function typedFor(option: ConfigOption, value: OptionValue): OptionValue {
  const spelled =
    typeof option.current_value === "boolean" && (value === "true" || value === "false");
  return spelled ? value === "true" : value;
}

export function isMode(option: Pick<ConfigOption, "id" | "category">): boolean {
  return option.category === "mode" || option.id === "mode";
}

/** Whether the harness is known to ask in this mode. An unknown mode is taken not to. */
export function asksIn(harness: string, mode: OptionValue): boolean {
  return traitsOf(harness).askingModes?.includes(String(mode)) ?? false;
}

/** The change that would make the agent ask; null if it does already, or offers none. */
export function switchToAsking(
  harness: string,
  offered: readonly ConfigOption[],
): { option_id: string; value: string } | null {
  const mode = offered.find(isMode);
  if (!mode || asksIn(harness, mode.current_value)) return null;
  const value = traitsOf(harness).askingModes?.find((asking) =>
    mode.options.some((each) => each.value === asking),
  );
  return value === undefined ? null : { option_id: mode.id, value };
}
