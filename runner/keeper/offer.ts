import { z } from "zod";
import { MAX_OFFER_BYTES } from "../../shared/limits.ts";
import type { Command, ConfigOption, OptionValue } from "../../shared/schema/offer.ts";
import { Name, Path } from "../../shared/schema/primitives.ts";
import { isMode } from "../../shared/session/choices.ts";
import { byteLength, shorten } from "../../shared/text.ts";
import { ListingBudget } from "../system/listing-budget.ts";

/** Reads what agents advertise, in ACP's several shapes, into Longline's one. */

const DESCRIPTION_LENGTH = 300;

const Description = z
  .string()
  .transform((text) => shorten(text, DESCRIPTION_LENGTH))
  .nullable()
  .catch(null);

/** A list from which unusable items are left out, as ACP asks of clients. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));
}

const labelled = { name: z.string(), description: Description };
const Choice = z.object({ value: Path, ...labelled });
const Group = z.object({ options: listOf(Choice) });

const AcpOption = z.object({
  id: Name,
  ...labelled,
  category: z.string().nullable().catch(null),
  currentValue: z.union([z.string(), z.boolean()]),
  options: listOf(z.union([Choice, Group])),
});

const AcpOffer = z.object({
  configOptions: listOf(AcpOption),
  modes: z
    .object({ currentModeId: Path, availableModes: listOf(z.object({ id: Path, ...labelled })) })
    .nullable()
    .catch(null),
  models: z
    .object({
      currentModelId: Path,
      availableModels: listOf(z.object({ modelId: Path, ...labelled })),
    })
    .nullable()
    .catch(null),
});

const AcpCommands = listOf(
  z.object({
    name: Name,
    description: Description,
    input: z.object({ hint: Description }).nullable().catch(null),
  }),
);

const SWITCH = [
  { value: true, name: "On", description: null },
  { value: false, name: "Off", description: null },
];

export interface Offer {
  options: ConfigOption[];
  /** Whether they came from `modes` and `models`, which have their own methods for setting. */
  legacy: boolean;
}

/** The options in an agent's answer or update. An agent that has `configOptions` is read by those alone. */
export function readOffer(source: unknown): Offer {
  const { configOptions, modes, models } = AcpOffer.parse(source ?? {});
  const modern = configOptions.map(({ currentValue, options, ...option }) => ({
    ...option,
    current_value: currentValue,
    options:
      typeof currentValue === "boolean"
        ? SWITCH
        : options.flatMap((each) => ("value" in each ? each : each.options)),
  }));
  if (modern.length > 0) return { options: fitOptions(modern), legacy: false };
  const older: ConfigOption[] = [];
  if (modes) {
    const choices = modes.availableModes.map(({ id, ...label }) => ({ value: id, ...label }));
    older.push(olderOption("mode", "Mode", modes.currentModeId, choices));
  }
  if (models) {
    const choices = models.availableModels.map(({ modelId, ...label }) => ({
      value: modelId,
      ...label,
    }));
    older.push(olderOption("model", "Model", models.currentModelId, choices));
  }
  return { options: fitOptions(older), legacy: true };
}

function olderOption(
  id: string,
  name: string,
  current_value: string,
  options: ConfigOption["options"],
): ConfigOption {
  return { id, name, description: null, category: id, current_value, options };
}

export function withValue(options: ConfigOption[], id: string, value: OptionValue): ConfigOption[] {
  return options.map((option) => (option.id === id ? { ...option, current_value: value } : option));
}

export function withMode(options: ConfigOption[], mode: string): ConfigOption[] {
  return withValue(options, options.find(isMode)?.id ?? "", mode);
}

export function readCommands(source: unknown): Command[] {
  const commands = AcpCommands.parse(source).map(({ name, description, input }) => ({
    name,
    description: description ?? "",
    hint: input?.hint ?? null,
  }));
  return fit(commands, MAX_OFFER_BYTES);
}

/** Each option has an equal share of the limit, so a long list of models cannot crowd out the mode. */
function fitOptions(options: ConfigOption[]): ConfigOption[] {
  if (byteLength(JSON.stringify(options)) <= MAX_OFFER_BYTES) return options;
  const share = MAX_OFFER_BYTES / (options.length + 1);
  const trimmed = options.map((option) => ({ ...option, options: fit(option.options, share) }));
  return fit(trimmed, MAX_OFFER_BYTES);
}

function fit<Item>(items: Item[], bytes: number): Item[] {
  return new ListingBudget(bytes).take(items);
}
