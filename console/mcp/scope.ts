import type { McpPlace } from "../../shared/client/index.ts";

/** What the parts of the tab share. */
export interface Scope {
  runner: string;
  place: McpPlace;
  /** Whether the machine takes changes from here. */
  changeable: boolean;
  /** Reads the lists again. */
  reload(): void;
}
