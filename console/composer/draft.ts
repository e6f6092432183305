import type { StoreApi } from "zustand";
import { remembered } from "../app/remembered.ts";

export interface Outgoing {
  turn_id: string;
  text: string;
}

export interface Draft {
  text: string;
  /** Sends that were never answered, and so may have arrived. Sent again, one keeps its id. */
  unanswered: Outgoing[];
}

export function draftOf(sessionId: string): StoreApi<Draft> {
  return remembered<Draft>(`session.${sessionId}.draft`, { text: "", unanswered: [] });
}

/** Puts text back above whatever has been typed since. */
export function returnToDraft(draft: StoreApi<Draft>, text: string): void {
  draft.setState({ text: [text, draft.getState().text].filter(Boolean).join("\n\n") });
}
