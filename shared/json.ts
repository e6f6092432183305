import { MAX_JSON_DEPTH } from "./limits.ts";

/** The value in `text`, or undefined when it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isTooDeep(value: unknown, room: number = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (room === 0) return true;
  if (Array.isArray(value)) return value.some((inner) => isTooDeep(inner, room - 1));
  // Every frame and event passes here, so it makes no list of the values.
  for (const key in value) if (isTooDeep(Reflect.get(value, key), room - 1)) return true;
  return false;
}

/** A copy in which whatever is nested deeper than `room` is replaced by a label. */
export function cutDepth(value: unknown, room: number): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (room === 0) return `[cut: nested past the limit of ${MAX_JSON_DEPTH} levels]`;
  return mapChildren(value, (inner) => cutDepth(inner, room - 1));
}

/** A copy of an array or object with `change` applied to each of its values. */
export function mapChildren(value: object, change: (inner: unknown) => unknown): object {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(inner)]));
}

/** Any JSON value as text. `String` would throw on an object that has a `toString` key. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** What is under these keys, or undefined. */
export function valueAt(source: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), source);
}

/** A copy of `source` with `value` under these keys. */
export function withValueAt(
  source: unknown,
  [key = "", ...rest]: readonly string[],
  value: unknown,
): Record<string, unknown> {
  const fields = isRecord(source) ? source : {};
  return { ...fields, [key]: rest.length > 0 ? withValueAt(fields[key], rest, value) : value };
}
