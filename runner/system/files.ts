import { readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";

/** A failure that is the person's to mend. It is shown as one line, with no stack. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}

export const PRIVATE_DIR = { recursive: true, mode: 0o700 } as const;

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}

/** What `read` returns, or `absent` if what it reads does not exist. */
export function unlessAbsent<Value, Absent>(read: () => Value, absent: Absent): Value | Absent {
  try {
    return read();
  } catch (error) {
    // A process's files under /proc give ESRCH once it has gone.
    if (hasCode(error, "ENOENT", "ESRCH")) return absent;
    throw error;
  }
}

/** Reads one of Longline's own JSON files, refusing a format newer than `version`. */
export function readStored<Shape>(path: string, version: number): Shape | null {
  const text = unlessAbsent(() => readFileSync(path, "utf8"), null);
  if (text === null) return null;
  let stored: Shape & { version: number };
  try {
    stored = JSON.parse(text);
  } catch (cause) {
    throw new SetupError(`${path} is damaged. Restore it or remove it.`, { cause });
  }
  if (stored.version <= version) return stored;
  throw new SetupError(`${path} was written by a newer Longline. Upgrade this one.`);
}

/** Writes a JSON file whole or not at all, readable by its owner alone. */
export function writeStored(path: string, version: number, value: object): void {
  writeFileAtomic.sync(path, `${JSON.stringify({ ...value, version })}\n`, { mode: 0o600 });
}
