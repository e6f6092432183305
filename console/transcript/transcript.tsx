import "./transcript.css";
import { ArrowDown, Hand, MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Virtualizer } from "virtua";
import { useStore } from "zustand";
import { isRunning } from "../session/live-session.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { useAgentName, useMachineName } from "../sessions/names.ts";
import { reportUnlessOffline } from "../sessions/overview.ts";
import { Button } from "../ui/button.tsx";
import { Empty } from "../ui/empty.tsx";
import { Activity } from "./activity.tsx";
import { FoldScope, useFolds } from "./folds.ts";
import { ItemView } from "./item-view.tsx";
import { isPending, type Row, rowsOf } from "./rows.ts";
import { ToolGroup } from "./tool-step.tsx";
import { useFollowing } from "./use-following.ts";

/** How near the top the reader comes before the page above is fetched. */
const LOAD_AHEAD_PX = 400;
/** Rows within this distance of the screen are in the DOM. No others are. */
const DRAW_AHEAD_PX = 600;

export function Transcript(): ReactNode {
  const { session, outbox } = useScope();
  const { items, queued } = useSession((view) => view.conversation);
  const oldest = useSession((view) => view.oldest);
  const growing = useSession(isRunning) ? items.at(-1) : undefined;
  const sending = useStore(outbox.sending, (prompts) => prompts.length > 0);
  const { scroller, content, away, follow, pause } = useFollowing();
  // What a person unfolds should open under their finger, not push itself up the page.
  const folds = useFolds(pause);
  const rows = useMemo(() => rowsOf(items, folds.isOpen), [items, folds]);
  const prepended = useChanged(oldest);
  const asking = items.some(isPending);

  function loadEarlierIfNear(): void {
    const element = scroller.current;
    if (!element) return;
    const { scrollTop, scrollHeight, clientHeight } = element;
    const near = away ? scrollTop < LOAD_AHEAD_PX : scrollHeight - clientHeight < LOAD_AHEAD_PX;
    if (near) session.loadEarlier().catch(reportUnlessOffline);
  }

  // A page can fold into a single line, and then there is nothing to scroll.
  useEffect(() => {
    if (oldest === 0) return undefined;
    const frame = requestAnimationFrame(loadEarlierIfNear);
    return () => cancelAnimationFrame(frame);
  });

  useEffect(() => {
    if (sending) follow();
  }, [sending, follow]);

  return (
    <div className="transcript">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: Safari lets a keyboard scroll only what takes focus */}
      <section ref={scroller} aria-label="Conversation" tabIndex={0} onScroll={loadEarlierIfNear}>
        {rows.length + queued.length === 0 && !sending && oldest === 0 && <Beginning />}
        <div ref={content}>
          <FoldScope value={folds}>
            <Virtualizer
              data={rows}
              scrollRef={scroller}
              shift={prepended}
              bufferSize={DRAW_AHEAD_PX}
              // An approval holds what it has fetched, and would fetch it again if it were let go.
              keepMounted={asking ? [rows.length - 1] : []}
            >
              {(row) => (
                <RowView
                  key={row.key}
                  row={row}
                  growing={row.kind === "item" && row.item === growing}
                />
              )}
            </Virtualizer>
          </FoldScope>
          <Activity />
        </div>
      </section>
      {away && (
        <Button className="transcript-return" icon={asking ? Hand : ArrowDown} onClick={follow}>
          {asking ? "Approval needed" : "Latest"}
        </Button>
      )}
      <p className="visually-hidden" role="status">
        {asking && "The agent is waiting for your approval."}
      </p>
    </div>
  );
}

function RowView({ row, growing }: { row: Row; growing: boolean }): ReactNode {
  return (
    <div className="transcript-row column" data-grouped={row.kind === "item" && row.grouped}>
      {row.kind === "group" ? (
        <ToolGroup foldKey={row.key} tools={row.tools} />
      ) : (
        <ItemView item={row.item} decision={row.decision} growing={growing} />
      )}
    </div>
  );
}

function Beginning(): ReactNode {
  const summary = useSession((view) => view.summary);
  return (
    <Empty icon={MessageSquare} title="Nothing has been said yet">
      <p>
        {useAgentName(summary)} works in <code>{summary.workdir}</code> on {useMachineName(summary)}
        .
      </p>
    </Empty>
  );
}

/** True in the one render in which `value` is new. */
function useChanged(value: number): boolean {
  const drawn = useRef(value);
  useEffect(() => {
    drawn.current = value;
  });
  return drawn.current !== value;
}
