import { useId } from "react";
import type { FileMatch } from "../../shared/client/index.ts";
import { messageOf } from "../../shared/errors.ts";
import { client } from "../server/client.ts";
import { useLoaded } from "../server/use-loaded.ts";
import type { Workdir } from "./known-files.ts";

export interface FileMatches {
  /** What these are the matches for. They stay on screen while the next are fetched. */
  query: string | null;
  items: FileMatch[];
  failure: string | null;
}

const NOTHING: FileMatches = { query: null, items: [], failure: null };

/** The files like `query`; none while it is null. Fast typing has one request out at a time. */
export function useFileMatches({ runner, workdir }: Workdir, query: string | null): FileMatches {
  async function search(): Promise<FileMatches> {
    if (query === null) return NOTHING;
    return client.workspace.suggest(runner, { workdir, query }).then(
      ({ items }) => ({ query, items, failure: null }),
      (error) => ({ query, items: [], failure: messageOf(error) }),
    );
  }
  // With the query in the key, every keystroke would send a request without waiting for the last.
  const { value } = useLoaded(["files", useId(), runner, workdir], search, { reloadOn: query });
  return query === null || value === null ? NOTHING : value;
}
