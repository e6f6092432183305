import type { Api } from "../api.ts";

export function addMcpServerRoutes(_api: Api): void {
  // None.
}
