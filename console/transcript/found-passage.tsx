import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import type { SearchMatch } from "../session/excerpt.ts";
import { clearMarks, markWords, occurrences } from "./marks.ts";

interface FoundPassageProps {
  found: SearchMatch;
  /** Told how far down the item the match is, or null while it shows none. */
  onMarked(offset: number | null): void;
  children: ReactNode;
}

/** The item that a search led to, with the matches marked in it. */
export function FoundPassage({ found, onMarked, children }: FoundPassageProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const reportOffset = useEffectEvent(onMarked);
  useEffect(() => {
    const element = ref.current;
    if (!element) return undefined;
    const mark = (): void => {
      const ranges = markWords(element, found.words);
      const match = ranges[occurrences(found.before, found.words)] ?? ranges.at(-1);
      const { top } = element.getBoundingClientRect();
      reportOffset(match ? match.getBoundingClientRect().top - top : null);
    };
    mark();
    // Code is coloured, and a long prompt expanded, after the first paint.
    const changes = new MutationObserver(mark);
    changes.observe(element, { subtree: true, childList: true, characterData: true });
    return () => {
      changes.disconnect();
      clearMarks();
    };
  }, [found]);
  return (
    <div ref={ref} className="found" aria-current="location">
      {children}
    </div>
  );
}
