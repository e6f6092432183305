import type { McpPlace } from "../../shared/client/index.ts";
import { reload } from "../server/use-loaded.ts";

/** What the parts of the tab share. */
export interface Scope {
  runner: string;
  place: McpPlace;
  /** Whether the machine takes changes from here. */
  changeable: boolean;
}

/** Reloads every list on the tab, since a change to one can show in the others. */
export function reloadLists(): void {
  reload("mcp");
}
