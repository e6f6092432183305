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
}

export function perform(action: Action): void {
  attempt(() => action.run());
}
