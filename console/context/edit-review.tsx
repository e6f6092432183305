import { applyPatch, structuredPatch } from "diff";
import { Check, Undo2 } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { SharedContext, SharedDocument } from "../../shared/client/index.ts";
import DiffView from "../content/diff-view.tsx";
import { useScope } from "../session/session-scope.ts";
import { Banner } from "../ui/banner.tsx";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/failure.tsx";
import { useTask } from "../ui/use-task.ts";

interface EditReviewProps {
  shared: SharedContext;
  /** The document as this browser has it, which may have changed since it was shared. */
  mine: SharedDocument;
}

/** The agent's edits carried over to the person's text; null where the two collide. */
function merge(base: string, theirs: string, mine: string): string | null {
  if (mine === base) return theirs;
  const merged = applyPatch(mine, structuredPatch("", "", base, theirs, "", "", { context: 1 }));
  return merged === false ? null : merged;
}

/** The diff is from what the person has to what keeping would give them. */
export function EditReview({ shared, mine }: EditReviewProps): ReactNode {
  const { buffer } = useScope();
  const task = useTask();
  const base = shared.context?.document?.text ?? "";
  const theirs = shared.edited_text ?? base;
  const merged = useMemo(() => merge(base, theirs, mine.text), [base, theirs, mine.text]);
  const kept = merged ?? theirs;
  return (
    <>
      <div className="context-review stack">
        <p className="muted">The agent edited your document. No file has changed.</p>
        {merged === null && (
          <Banner tone="warning">
            You changed the same lines meanwhile. Keeping replaces your changes.
          </Banner>
        )}
        <DiffView path={mine.path} before={mine.text} after={kept} />
      </div>
      <div className="context-foot stack">
        <Failure of={task} />
        <div className="context-verdicts row">
          <Button
            icon={Undo2}
            disabled={task.busy}
            onClick={() => task.run(() => buffer.settle(mine.text))}
          >
            Revert
          </Button>
          <Button
            variant="primary"
            icon={Check}
            disabled={task.busy}
            onClick={() => task.run(() => buffer.settle(kept))}
          >
            Keep
          </Button>
        </div>
      </div>
    </>
  );
}
