import type { ReactNode } from "react";
import { useStore } from "zustand";
import { Banner } from "../ui/banner.tsx";
import { unsavedStores } from "./persisted-store.ts";

/** A warning, for as long as the browser has no room for what `store` holds. */
export function StorageWarning({ store, what }: { store: object; what: string }): ReactNode {
  if (!useStore(unsavedStores, (stores) => stores.includes(store))) return null;
  return (
    <Banner tone="warning" role="alert">
      This browser’s storage is full. {what} will be lost if the page is reloaded or closed.
    </Banner>
  );
}
