import { type RefObject, useEffect, useRef } from "react";
import { create, type StoreApi, type UseBoundStore } from "zustand";
import type { Action } from "./action.ts";

export const PALETTE_KEYS = "Mod+K";

export const usePaletteOpen: UseBoundStore<StoreApi<boolean>> = create<boolean>(() => false);

const offers = new Set<RefObject<Action[]>>();

export function openPalette(): void {
  usePaletteOpen.setState(true);
}

/** Lists these actions in the palette, and answers their keys, while the caller is mounted. */
export function useCommands(actions: Action[]): void {
  const offer = useRef(actions);
  useEffect(() => {
    offer.current = actions;
  });
  useEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);
}

/** Those of the latest caller come first, since it is the nearest to what the person is doing. */
export function offeredCommands(): Action[] {
  return [...offers].reverse().flatMap((offer) => offer.current);
}
