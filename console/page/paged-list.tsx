import "./paged-list.css";
import type { ReactNode } from "react";
import type { Pages } from "../server/use-pages.ts";
import { Button } from "../ui/button.tsx";
import { Loading } from "../ui/empty.tsx";
import { Failure } from "../ui/failure.tsx";

interface PagedListProps<Item> {
  label: string;
  pages: Pages<Item>;
  /** Shown in place of a list with nothing in it. */
  empty: ReactNode;
  /** Draws the `li` elements. */
  children(items: Item[]): ReactNode;
}

export function PagedList<Item>({
  label,
  pages,
  empty,
  children,
}: PagedListProps<Item>): ReactNode {
  const { value: items, busy, failure, hasMore, retry } = pages;
  return (
    <>
      {!items?.length && busy && <Loading />}
      {items?.length === 0 && !hasMore && !busy && empty}
      {items && items.length > 0 && (
        <ul className="paged-list bare-list boxed-list" aria-label={label} aria-busy={busy}>
          {children(items)}
        </ul>
      )}
      <Failure of={pages} />
      {hasMore && failure === null && (
        <Button className="paged-more" busy={busy} onClick={retry}>
          Show more
        </Button>
      )}
    </>
  );
}
