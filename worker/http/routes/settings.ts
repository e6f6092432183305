import { Name } from "../../../shared/schema/primitives.ts";
import {
  CheckHarness,
  MachineSettings,
  Readiness,
  ReadinessList,
  WriteSettings,
} from "../../../shared/schema/settings.ts";
import { askRunner } from "../../objects.ts";
import type { Api } from "../api.ts";

export function addSettingsRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/settings",
      summary: "A machine's settings in force, its experimental features and its diagnostics",
      access: "settings",
      answer: MachineSettings,
    },
    ({ env, caller, params }) => askRunner(env, caller.subject, params.id, "settings_read", {}),
  );

  api.route(
    {
      method: "patch",
      path: "/assistant/runners/{id}/settings",
      summary: "Merge changes into a machine's settings, in one write",
      access: "settings",
      body: WriteSettings,
      answer: MachineSettings,
    },
    ({ env, caller, params, body }) =>
      askRunner(env, caller.subject, params.id, "settings_patch", body),
  );

  api.route(
    {
      method: "put",
      path: "/assistant/runners/{id}/settings",
      summary: "Replace whole sections of a machine's settings, in one write",
      access: "settings",
      body: WriteSettings,
      answer: MachineSettings,
    },
    ({ env, caller, params, body }) =>
      askRunner(env, caller.subject, params.id, "settings_replace", body),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/harnesses",
      summary: "How ready each harness is on a machine, as last found. It starts no agent",
      access: "settings",
      answer: ReadinessList,
    },
    ({ env, caller, params }) => askRunner(env, caller.subject, params.id, "readiness_list", {}),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/harnesses/{harness}/check",
      summary: "Begin to find out whether a harness is logged in. It is sent no prompt",
      access: "settings",
      params: { harness: Name },
      body: CheckHarness,
      status: 202,
      answer: Readiness,
    },
    ({ env, caller, params: { id, harness }, body }) =>
      askRunner(env, caller.subject, id, "readiness_check", { ...body, harness }),
  );

  api.route(
    {
      method: "post",
      path: "/assistant/runners/{id}/harnesses/{harness}/install",
      summary: "Begin to download a catalogue harness, and then to check it",
      access: "settings",
      params: { harness: Name },
      status: 202,
      answer: Readiness,
    },
    ({ env, caller, params: { id, harness } }) =>
      askRunner(env, caller.subject, id, "harness_install", { harness }),
  );
}
