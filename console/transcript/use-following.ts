import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** Nearer the end than this counts as being there. */
const END_SLACK_PX = 8;

export interface Following {
  scroller: RefObject<HTMLElement | null>;
  content: RefObject<HTMLDivElement | null>;
  /** Whether the end is out of sight and not being followed. */
  away: boolean;
  follow(): void;
  pause(): void;
}

/** Keeps a scroller at its end as its content grows, until the person scrolls up. */
export function useFollowing(): Following {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const [away, setAway] = useState(false);

  const pause = useCallback(() => {
    following.current = false;
  }, []);

  const follow = useCallback(() => {
    following.current = true;
    setAway(false);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const [element, inner] = [scroller.current, content.current];
    if (!element || !inner) return undefined;
    const measure = (): { top: number; end: number } => ({
      top: element.scrollTop,
      end: element.scrollHeight - element.clientHeight,
    });
    let last = measure();

    function settle(): void {
      last = measure();
      const atEnd = last.end - last.top <= END_SLACK_PX;
      following.current ||= atEnd;
      setAway(!following.current);
    }

    // Rows that shrink move the position up too, but by no more than the end moves.
    function noticeScrollUp(): void {
      const { top, end } = measure();
      const shrunk = Math.max(0, last.end - end);
      if (last.top - top > shrunk + 1 && end - top > END_SLACK_PX) pause();
    }

    function onScroll(): void {
      noticeScrollUp();
      settle();
    }

    function onResize(): void {
      noticeScrollUp();
      if (following.current) follow();
      settle();
    }

    const sizes = new ResizeObserver(onResize);
    sizes.observe(element);
    sizes.observe(inner);
    // The virtual list sets its height after sizes are reported, which would be a frame too late.
    const styles = new MutationObserver(() => following.current && onResize());
    styles.observe(inner, { subtree: true, attributeFilter: ["style"] });
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      styles.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [follow, pause]);

  return { scroller, content, away, follow, pause };
}
