import type { Api } from "../api.ts";

export function addShellRoutes(_api: Api): void {
  // None.
}
