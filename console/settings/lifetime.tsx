import type { ReactNode } from "react";
import { SelectField } from "../ui/field.tsx";
import { clockTime } from "../ui/format.ts";

const HOUR = 3600;
export const DAY: number = 24 * HOUR;

const LIFETIMES = [
  { value: HOUR, name: "In an hour" },
  { value: DAY, name: "In a day" },
  { value: 7 * DAY, name: "In a week" },
  { value: 90 * DAY, name: "In 90 days" },
  { value: null, name: "Never" },
];

/** The value is in seconds. */
export function LifetimeField(props: {
  value: number | null;
  onChange(value: number | null): void;
}): ReactNode {
  return <SelectField label="Expires" choices={LIFETIMES} {...props} />;
}

export function describeExpiry(time: string | null): string {
  return time === null ? "Never expires" : `Expires ${clockTime(time)}`;
}
