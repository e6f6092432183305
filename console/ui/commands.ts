import { type RefObject, useEffect, useRef } from "react";
import { create, type StoreApi, type UseBoundStore } from "zustand";
import type { Action } from "./action.ts";

export const PALETTE_KEYS = "Mod+K";

export const usePaletteOpen: UseBoundStore<StoreApi<boolean>> = create<boolean>(() => false);

const registrations = new Set<RefObject<Action[]>>();

export function openPalette(): void {
  usePaletteOpen.setState(true);
}

/** Lists these actions in the palette, and answers their keys, while the caller is mounted. */
export function useCommands(actions: Action[]): void {
  const registration = useRef(actions);
  useEffect(() => {
    registration.current = actions;
  });
  useEffect(() => {
    registrations.add(registration);
    return () => void registrations.delete(registration);
  }, []);
}

/** The most recently mounted caller's come first, as the likeliest to be wanted. */
export function registeredCommands(): Action[] {
  return [...registrations].reverse().flatMap((registration) => registration.current);
}
