import type { Api } from "../api.ts";

export function addWorkspaceRoutes(_api: Api): void {
  // None.
}
