import { Monitor, Moon, Sun } from "lucide-react";
import { useStore } from "zustand";
import type { Action } from "../ui/action.ts";
import { persistedStore } from "./persisted-store.ts";

const THEMES = [
  { theme: "light", label: "Light theme", icon: Sun },
  { theme: "dark", label: "Dark theme", icon: Moon },
  { theme: "system", label: "System theme", icon: Monitor },
];

const appearance = persistedStore("appearance", { theme: "system" });

export function applyTheme(): void {
  function apply(): void {
    document.documentElement.dataset.theme = appearance.getState().theme;
  }
  apply();
  appearance.subscribe(apply);
}

/** A switch to each theme but the present one. */
export function useThemeActions(): Action[] {
  const present = useStore(appearance).theme;
  return THEMES.filter(({ theme }) => theme !== present).map(({ theme, label, icon }) => ({
    label,
    icon,
    run: () => appearance.setState({ theme }),
  }));
}
