import { useEffect, useMemo, useState } from "react";
import type { FileMatch } from "../../shared/client/index.ts";
import { messageOf } from "../../shared/errors.ts";
import { client } from "../server/client.ts";
import { keepLatest } from "../server/latest.ts";
import { attempt } from "../ui/toasts.tsx";
import type { Place } from "./known-files.ts";

export interface Found {
  /** What these are the matches for. They stay on show while the next are fetched. */
  query: string | null;
  items: FileMatch[];
  failure: string | null;
}

const NOTHING: Found = { query: null, items: [], failure: null };

/** The files like `query`; none while it is null. Fast typing has one request out at a time. */
export function useFileMatches({ runner, workdir }: Place, query: string | null): Found {
  const [found, setFound] = useState(NOTHING);
  const search = useMemo(() => {
    let wanted: string | null = null;
    const fetchLatest = keepLatest(async () => {
      const query = wanted;
      if (query === null) return;
      const answer = await client.workspace.suggest(runner, { workdir, query }).then(
        ({ items }) => ({ query, items, failure: null }),
        (error) => ({ query, items: [], failure: messageOf(error) }),
      );
      if (wanted !== null) setFound(answer);
    });
    return (next: string | null): void => {
      wanted = next;
      if (next === null) setFound(NOTHING);
      else attempt(fetchLatest);
    };
  }, [runner, workdir]);
  useEffect(() => search(query), [search, query]);
  return query === null ? NOTHING : found;
}
