import type { DailyUsage, UsageReport } from "../../shared/client/index.ts";
import { money } from "../sessions/money.ts";

const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

/** One thing that is counted: tokens, or cost in one currency. */
export interface Measure {
  name: string;
  of(usage: DailyUsage): number;
  /** For an axis or a total. */
  brief(value: number): string;
  exact(value: number): string;
}

const TOKENS: Measure = {
  name: "Tokens",
  of: ({ tokens }) => tokens.total,
  brief: (value) => compact.format(value),
  exact: (value) => value.toLocaleString(),
};

/** Tokens and each currency, where any usage was reported. Currencies are never added together. */
export function measuresOf({ items }: UsageReport): Measure[] {
  const currencies = [...new Set(items.flatMap(({ costs }) => costs.map((it) => it.currency)))];
  const costs = currencies.map((currency): Measure => {
    return {
      name: currencies.length > 1 ? `Cost in ${currency}` : "Cost",
      of: (usage) => usage.costs.find((cost) => cost.currency === currency)?.amount ?? 0,
      brief: (amount) => money({ amount, currency }, { trailingZeroDisplay: "stripIfInteger" }),
      exact: (amount) => money({ amount, currency }),
    };
  });
  return [TOKENS, ...costs].filter((measure) => total(items, measure) > 0);
}

export function total(items: readonly DailyUsage[], measure: Measure): number {
  return items.reduce((sum, usage) => sum + measure.of(usage), 0);
}

/** The top of an axis: a round number whose half is round too, and at least a cent. */
export function axisTop(highest: number): number {
  const wanted = Math.max(highest, 0.02);
  const power = 10 ** Math.floor(Math.log10(wanted));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= wanted) ?? 10) * power;
}

/** A day is already in the person's time zone, so it must not be shifted again. */
export function dayName(day: string): string {
  return new Date(day).toLocaleDateString(undefined, {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
}
