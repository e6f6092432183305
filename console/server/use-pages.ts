import { useCallback, useEffect, useRef, useState } from "react";
import { messageOf } from "../../shared/errors.ts";

interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

type Load<Item> = (cursor: string | undefined) => Promise<Page<Item>>;

export interface Pages<Item> {
  /** Null before the first page. Those of an earlier `load` stay while the next is on its way. */
  items: Item[] | null;
  busy: boolean;
  failure: string | null;
  hasMore: boolean;
  /** Loads the next page, or the one that failed. */
  retry(): void;
}

/** A list that is read a page at a time, and from its start whenever `load` is another function. */
export function usePages<Item>(load: Load<Item>): Pages<Item> {
  const [held, setHeld] = useState<Page<Item> | null>(null);
  const [busy, setBusy] = useState(true);
  const [failure, setFailure] = useState<string | null>(null);
  const latest = useRef(0);

  const read = useCallback(
    async (before: Page<Item> | null) => {
      latest.current += 1;
      const mine = latest.current;
      setBusy(true);
      setFailure(null);
      try {
        const page = await load(before?.next_cursor ?? undefined);
        if (mine !== latest.current) return;
        setHeld({ ...page, items: [...(before?.items ?? []), ...page.items] });
      } catch (error) {
        if (mine !== latest.current) return;
        setHeld(before);
        setFailure(messageOf(error));
      }
      setBusy(false);
    },
    [load],
  );
  useEffect(() => void read(null), [read]);

  const hasMore = Boolean(held?.next_cursor);
  return { items: held?.items ?? null, busy, failure, hasMore, retry: () => void read(held) };
}
