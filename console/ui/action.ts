import type { LucideIcon } from "lucide-react";
import { attempt } from "./toasts.tsx";

/** Something a person can do. Menus, the palette and keyboard shortcuts all take these. */
export interface Action {
  label: string;
  icon: LucideIcon;
  /** May be asynchronous. If it fails, the person is told. */
  run(): unknown;
  /** Modifiers in the order Mod, Alt, Shift, then a key: `Mod+Shift+O`. Mod is ⌘ or Ctrl. */
  keys?: string;
  detail?: string;
  danger?: boolean;
  /** Why it cannot be done now. It is then listed with this reason, and does nothing. */
  unavailable?: string | undefined;
}

export function perform(action: Action): void {
  if (action.unavailable === undefined) attempt(() => action.run());
}
