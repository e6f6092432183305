import { accessSync, constants, existsSync } from "node:fs";
import { LonglineError, messageOf, tooLarge } from "../../shared/errors.ts";
import { MAX_CONFIG_BYTES } from "../../shared/limits.ts";
import {
  type MachineSettings,
  RemoteSettings,
  type SettingsChanges,
  type WriteSettings,
} from "../../shared/schema/settings.ts";
import { describeDiagnostic } from "../system/diagnostics.ts";
import { writeWhole } from "../system/files.ts";
import { awaitLock } from "../system/lock.ts";
import { ConfigError, DEFAULT_CONFIG, parseConfig } from "./config.ts";
import type { LiveSettings } from "./live-settings.ts";
import { type Edit, editToml } from "./toml-edit.ts";

/** What is not listed here is changed only on the machine, and so is any section added later. */
const REMOTE_SECTIONS = RemoteSettings.keyof().options;
const LOCK_WAIT_MS = 2000;

/** Makes all of the changes in the config file, or none, and puts them in force. */
export async function writeSettings(
  settings: LiveSettings,
  how: "patch" | "replace",
  { settings: changes, revision }: WriteSettings,
): Promise<MachineSettings> {
  const edits = Object.keys(changes).flatMap((section) => editsTo(section, changes, how));
  const release = await lockFile(settings.file);
  // Nothing is awaited between reading the file and writing it.
  try {
    settings.refresh();
    requireCurrent(settings.describe(), revision);
    const text = edits.reduce(edited, settings.text);
    requireValid(settings.file, text);
    if (text !== settings.text) save(settings.file, text);
  } finally {
    release();
  }
  settings.refresh();
  return settings.describe();
}

function editsTo(name: string, changes: SettingsChanges, how: "patch" | "replace"): Edit[] {
  const section = REMOTE_SECTIONS.find((each) => each === name);
  if (!section) throw notRemote(name);
  const given = new Map(Object.entries(changes[section] ?? {}));
  const keys = Object.keys(DEFAULT_CONFIG[section]);
  const unknown = [...given.keys()].find((key) => !keys.includes(key));
  if (unknown !== undefined) throw unknownKey(`${section}.${unknown}`, keys);
  const whole = how === "replace" || changes[section] === null;
  return keys
    .filter((key) => whole || given.has(key))
    .map((key) => ({ section, key, value: (given.get(key) ?? null) as Edit["value"] }));
}

function notRemote(name: string): LonglineError {
  if (name !== "roots" && !Object.hasOwn(DEFAULT_CONFIG, name)) {
    return unknownKey(name, REMOTE_SECTIONS);
  }
  const where = name === "roots" ? "with the runner's `--root`" : "in its config file";
  const message = `${name} is changed only on the machine, ${where}.`;
  return new LonglineError("Forbidden", message, { key: name });
}

function unknownKey(path: string, allowed: readonly string[]): LonglineError {
  const message = `${path}: unknown key. Allowed here: ${allowed.join(", ")}`;
  return new LonglineError("InvalidRequest", message);
}

function requireCurrent(current: MachineSettings, revision: string | undefined): void {
  const [mistake] = current.diagnostics;
  if (current.stale && mistake) {
    const message = `The config file must first be mended on the machine. ${describeDiagnostic(mistake)}`;
    throw new LonglineError("Conflict", message, { diagnostics: current.diagnostics });
  }
  if (revision === undefined || revision === current.revision) return;
  const message = "The settings have changed since they were read. Read them again.";
  throw new LonglineError("Conflict", message, { revision: current.revision });
}

function edited(text: string, edit: Edit): string {
  const result = editToml(text, edit);
  if (result !== null) return result;
  throw new LonglineError(
    "Conflict",
    `${edit.section}.${edit.key} cannot be changed as the config file spells it. Change it there.`,
  );
}

function requireValid(file: string, text: string): void {
  if (Buffer.byteLength(text) > MAX_CONFIG_BYTES) throw tooLarge("A config file", MAX_CONFIG_BYTES);
  try {
    parseConfig(file, text);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new LonglineError("InvalidRequest", error.diagnostics[0]?.message ?? error.message);
  }
}

function save(file: string, text: string): void {
  try {
    // A rename would replace even a read-only file, which the person has chosen to protect.
    if (existsSync(file)) accessSync(file, constants.W_OK);
    writeWhole(file, text);
  } catch (error) {
    throw cannotWrite(file, error);
  }
}

/** Two runners on one machine read the same file unless they are told otherwise. */
async function lockFile(file: string): Promise<() => void> {
  const release = await awaitLock(file, LOCK_WAIT_MS).catch((error) => {
    throw cannotWrite(file, error);
  });
  if (release) return release;
  throw new LonglineError("Conflict", `Another runner is writing ${file}. Try again.`);
}

function cannotWrite(file: string, error: unknown): LonglineError {
  return new LonglineError("Forbidden", `The runner cannot write ${file}: ${messageOf(error)}`);
}
