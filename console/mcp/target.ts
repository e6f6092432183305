import type { McpPlace } from "../../shared/client/index.ts";
import { reload } from "../server/use-loaded.ts";

/** The machine, and optionally the project, whose servers a part of the tab acts on. */
export interface McpTarget {
  runner: string;
  place: McpPlace;
  /** Whether the machine takes changes from here. */
  changeable: boolean;
}

/** Reloads every list on the tab, since a change to one can show in the others. */
export function reloadLists(): void {
  reload("mcp");
}
