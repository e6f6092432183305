import type { Answerers } from "../../shared/schema/question.ts";
import type { SETTINGS_QUESTIONS } from "../../shared/schema/settings.ts";
import { requireAllowed } from "../allowance.ts";
import type { Machine } from "../machine.ts";
import { HarnessReadiness } from "./readiness.ts";
import { writeSettings } from "./write-settings.ts";

export function settingsAnswerers(machine: Machine): Answerers<typeof SETTINGS_QUESTIONS> {
  const { settings } = machine;
  const readiness = new HarnessReadiness(machine);
  /** Reads the file first, so that an `allow` which has just been taken out of it counts. */
  function requireExtensions(): void {
    settings.refresh();
    requireAllowed(machine, "extensions");
  }
  return {
    settings_read: () => {
      settings.refresh();
      return settings.describe();
    },
    settings_patch: (input) => {
      requireExtensions();
      return writeSettings(settings, "patch", input);
    },
    settings_replace: (input) => {
      requireExtensions();
      return writeSettings(settings, "replace", input);
    },
    readiness_list: () => ({ items: readiness.list() }),
    readiness_check: ({ harness, account }) => readiness.beginCheck(harness, account),
    harness_install: ({ harness }) => {
      requireExtensions();
      return readiness.beginInstall(harness);
    },
  };
}
