type Fields = Record<string, string | number | boolean | null | undefined>;

/** One JSON line. Fields are ids and codes: never a token, a prompt or an agent's output. */
export function log(level: "info" | "warn" | "error", event: string, fields: Fields): void {
  console[level](JSON.stringify({ level, event, ...fields }));
}

export function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || String(error);
}
