import { messageOf } from "../../shared/errors.ts";
import { MAX_PATH_LENGTH } from "../../shared/limits.ts";
import type { Diagnostic } from "../../shared/schema/diagnostic.ts";
import { shorten } from "../../shared/text.ts";

export function describeDiagnostic({ file, line, message }: Diagnostic): string {
  return `${file}${line ? `:${line}` : ""}: ${message}`;
}

/** A problem in a file. The code that catches it adds the file's name. */
export class FileProblem extends Error {
  override readonly name = "FileProblem";
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

/** Collects what is wrong with files, so that one bad file keeps no other from loading. */
export class Problems {
  readonly found: Diagnostic[] = [];

  /** What `read` returns, or null once its failure has been noted against `file`. */
  reading<Value>(file: string, read: () => Value): Value | null {
    try {
      return read();
    } catch (error) {
      const line = error instanceof FileProblem ? error.line : undefined;
      this.add({ file, ...(line && { line }), message: messageOf(error) });
      return null;
    }
  }

  warn(file: string, message: string): void {
    this.add({ file, message, severity: "warning" });
  }

  add(diagnostic: Diagnostic): void {
    this.found.push({ ...diagnostic, message: shorten(diagnostic.message, MAX_PATH_LENGTH) });
  }
}
