import type { StoreApi } from "zustand";
import { remembered } from "../browser/remembered.ts";
import { mentionsIn } from "./mention-text.ts";

const MOST_KNOWN = 200;

/** A directory on a machine. A session's summary is one. */
export interface Place {
  runner: string;
  workdir: string;
}

function knownIn({ runner, workdir }: Place): StoreApi<{ paths: string[] }> {
  return remembered<{ paths: string[] }>(`session.files.${runner}.${workdir}`, { paths: [] });
}

/** Only a path that the machine has suggested is a mention: `@alice` and `@Override` are words. */
export function noteFile(place: Place, path: string): void {
  knownIn(place).setState(({ paths }) => ({
    paths: [...new Set([path, ...paths])].slice(0, MOST_KNOWN),
  }));
}

/** The files that a message mentions. It follows from the text, so it outlasts edits and resends. */
export function mentionedFiles(place: Place, text: string): string[] {
  return mentionsIn(text, knownIn(place).getState().paths);
}
