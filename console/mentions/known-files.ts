import type { StoreApi } from "zustand";
import { persistedStore } from "../browser/persisted-store.ts";
import { mentionsIn } from "./mention-text.ts";

const MAX_KNOWN_FILES = 200;

/** A directory on a machine. A session's summary is one. */
export interface Workdir {
  runner: string;
  workdir: string;
}

function knownIn({ runner, workdir }: Workdir): StoreApi<{ paths: string[] }> {
  return persistedStore<{ paths: string[] }>(`session.files.${runner}.${workdir}`, { paths: [] });
}

/** Only a path that the machine has suggested is a mention: `@alice` and `@Override` are words. */
export function rememberFile(place: Workdir, path: string): void {
  knownIn(place).setState(({ paths }) => ({
    paths: [...new Set([path, ...paths])].slice(0, MAX_KNOWN_FILES),
  }));
}

/** The files that a message mentions. It follows from the text, so it outlasts edits and resends. */
export function mentionedFiles(place: Workdir, text: string): string[] {
  return mentionsIn(text, knownIn(place).getState().paths);
}
