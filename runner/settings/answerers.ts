import type { Answerers } from "../../shared/schema/question.ts";
import type { SETTINGS_QUESTIONS } from "../../shared/schema/settings.ts";
import { extensionsGate } from "../allowance.ts";
import type { Machine } from "../machine.ts";
import { HarnessReadiness } from "./readiness.ts";
import { writeSettings } from "./write-settings.ts";

export function settingsAnswerers(machine: Machine): Answerers<typeof SETTINGS_QUESTIONS> {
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
