import "./step.css";
import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, use } from "react";
import { FoldScope } from "./folds.ts";

interface StepProps {
  foldKey: string;
  icon: LucideIcon;
  headline: ReactNode;
  status?: ReactNode;
  /** Mounted only while unfolded. */
  children?: ReactNode;
}

/** One line that unfolds: a tool call, a group of them, or a thought. */
export function Step({ foldKey, icon: Icon, headline, status, children }: StepProps): ReactNode {
  const folds = use(FoldScope);
  const open = folds?.isOpen(foldKey) ?? false;
  return (
    <div className="step">
      <button type="button" aria-expanded={open} onClick={() => folds?.toggle(foldKey)}>
        <Icon />
        <span className="truncate">{headline}</span>
        <ChevronRight className="step-chevron" />
        <span className="step-status">{status}</span>
      </button>
      {open && children && <div className="step-body stack">{children}</div>}
    </div>
  );
}
