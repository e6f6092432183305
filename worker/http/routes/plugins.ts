import type { Api } from "../api.ts";

export function addPluginRoutes(_api: Api): void {
  // None.
}
