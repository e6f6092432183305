import type { Api } from "../api.ts";

export function addSettingsRoutes(_api: Api): void {
  // None.
}
