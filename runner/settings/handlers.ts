import type { Handlers } from "../../shared/schema/question.ts";
import type { SETTINGS_QUESTIONS } from "../../shared/schema/settings.ts";
import { extensionsGate } from "../config/allowance.ts";
import type { Machine } from "../config/machine.ts";
import { writeSettings } from "../config/write-settings.ts";
import { HarnessReadiness } from "./readiness.ts";

export function settingsHandlers(machine: Machine): Handlers<typeof SETTINGS_QUESTIONS> {
  const { settings } = machine;
  const readiness = new HarnessReadiness(machine);
  const changing = extensionsGate(machine);
  return {
    settings_read: () => {
      settings.refresh();
      return settings.describe();
    },
    settings_patch: changing((input) => writeSettings(settings, "patch", input)),
    settings_replace: changing((input) => writeSettings(settings, "replace", input)),
    readiness_list: () => ({ items: readiness.list() }),
    readiness_check: ({ harness, account }) => readiness.beginCheck(harness, account),
    harness_install: changing(({ harness }) => readiness.beginInstall(harness)),
  };
}
