import { UnreachableError } from "../runner/node-client.ts";
import { SetupError } from "../runner/system/files.ts";
import { LonglineError } from "../shared/errors.ts";
import { oneLine } from "./terminal.ts";

/** One line that says what went wrong and what to do. Only a fault in Longline itself keeps its stack. */
export function explain(error: unknown): string {
  if (error instanceof UnreachableError) {
    return `${oneLine(error.message)} Start it with \`longline up\`, or check LONGLINE_URL.`;
  }
  if (error instanceof LonglineError && error.type === "Unauthenticated") {
    return "The server does not accept this token. Check LONGLINE_TOKEN.";
  }
  if (!(error instanceof Error)) return String(error);
  const expected =
    error instanceof LonglineError || error instanceof SetupError || "syscall" in error;
  return expected ? oneLine(error.message) : (error.stack ?? error.message);
}
