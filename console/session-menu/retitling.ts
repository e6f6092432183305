import { create, type StoreApi, type UseBoundStore } from "zustand";
import { client } from "../server/client.ts";

/** The ids of the sessions whose agents are writing them a title. */
export const useTitlesInProgress: UseBoundStore<StoreApi<string[]>> = create<string[]>(() => []);

export async function regenerateTitle(id: string): Promise<void> {
  useTitlesInProgress.setState((ids) => [...ids, id], true);
  try {
    await client.library.regenerateTitle(id);
  } finally {
    useTitlesInProgress.setState((ids) => ids.filter((other) => other !== id), true);
  }
}
