import { type Context, createContext, useMemo, useState } from "react";

/** Which rows are unfolded. The rows cannot keep this: they are unmounted once out of sight. */
export interface Folds {
  isOpen(key: string): boolean;
  toggle(key: string): void;
}

export const FoldScope: Context<Folds | null> = createContext<Folds | null>(null);

export function useFolds(onToggle: () => void): Folds {
  const [open, setOpen] = useState<readonly string[]>([]);
  return useMemo(
    () => ({
      isOpen: (key) => open.includes(key),
      toggle: (key) => {
        onToggle();
        setOpen(open.includes(key) ? open.filter((other) => other !== key) : [...open, key]);
      },
    }),
    [open, onToggle],
  );
}
