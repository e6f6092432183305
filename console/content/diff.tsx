import { lazy, type ReactNode } from "react";
import type { Change } from "../../shared/presentation/approval.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Panel, PanelText } from "./panel.tsx";

const DiffView = lazy(() => import("./diff-view.tsx"));

/** Until the diff's code has loaded, both texts are shown whole: an approval never hides either. */
export function Diff(change: Change): ReactNode {
  const plain = (
    <Panel title={change.path}>
      <PanelText wrap>
        {change.before && `Before:\n${change.before}\n\nAfter:\n`}
        {change.after}
      </PanelText>
    </Panel>
  );
  return (
    <Boundary fallback={plain}>
      <DiffView {...change} />
    </Boundary>
  );
}
