import { escapeControls, stdout } from "./terminal.ts";

/** One line, which a terminal shows as text and a parser reads back unchanged. */
export function printJson(value: unknown): void {
  stdout.line(escapeControls(JSON.stringify(value)));
}
