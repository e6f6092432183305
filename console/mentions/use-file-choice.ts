import { useEffect, useEffectEvent, useState } from "react";
import type { FileMatch } from "../../shared/client/index.ts";
import { type Suggestions, useSuggestions } from "../ui/listbox.tsx";
import type { FileMatches } from "./use-file-matches.ts";

/** Matches lag behind typing, so Enter on outdated ones waits and picks the best current match. */
export function useFileChoice(
  typed: string | null,
  { query, items }: Pick<FileMatches, "query" | "items">,
  pick: (match: FileMatch) => void,
): Suggestions<FileMatch> {
  const suggestions = useSuggestions(query ?? "", items, pick);
  const [awaited, setAwaited] = useState<string | null>(null);
  if (awaited !== null && awaited !== typed) setAwaited(null);

  const pickBest = useEffectEvent(() => {
    setAwaited(null);
    if (items[0]) pick(items[0]);
  });
  useEffect(() => {
    if (awaited !== null && awaited === query) pickBest();
  }, [awaited, query]);

  function press(keys: string | null): boolean {
    const isEarly = query !== typed && items.length > 0 && (keys === "Enter" || keys === "Tab");
    if (isEarly) setAwaited(typed);
    return isEarly || suggestions.press(keys);
  }
  return { ...suggestions, press };
}
