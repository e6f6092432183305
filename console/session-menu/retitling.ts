import { create, type StoreApi, type UseBoundStore } from "zustand";
import { client } from "../server/client.ts";

/** The ids of the sessions whose agents are writing them a title. */
export const useRetitling: UseBoundStore<StoreApi<string[]>> = create<string[]>(() => []);

export async function regenerateTitle(id: string): Promise<void> {
  useRetitling.setState((ids) => [...ids, id], true);
  try {
    await client.library.regenerateTitle(id);
  } finally {
    useRetitling.setState((ids) => ids.filter((other) => other !== id), true);
  }
}
