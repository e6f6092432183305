import {
  Check,
  FilePen,
  FileText,
  FolderInput,
  Globe,
  Layers,
  Lightbulb,
  type LucideIcon,
  Search,
  SquareTerminal,
  Trash2,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ItemOf, ToolCall, ToolCallFields } from "../../shared/client/index.ts";
import { isFinished } from "../../shared/state-fold.ts";
import { useSession } from "../session/session-scope.ts";
import { Spinner } from "../ui/button.tsx";
import { relativeTo } from "../ui/format.ts";
import type { Decision } from "./rows.ts";
import { Step } from "./step.tsx";
import { ToolDetail } from "./tool-detail.tsx";
import { headlineOf, summarise } from "./tool-facts.ts";

const ICONS = new Map<string | undefined, LucideIcon>([
  ["read", FileText],
  ["edit", FilePen],
  ["delete", Trash2],
  ["move", FolderInput],
  ["search", Search],
  ["execute", SquareTerminal],
  ["think", Lightbulb],
  ["fetch", Globe],
]);

interface ToolStepProps {
  foldKey: string;
  call: ToolCall;
  decision: Decision | null;
}

export function ToolStep({ foldKey, call, decision }: ToolStepProps): ReactNode {
  return (
    <Step
      foldKey={foldKey}
      icon={ICONS.get(call.kind) ?? Wrench}
      headline={<Headline call={call} />}
      status={<Status call={call} decision={decision} />}
    >
      <ToolDetail call={call} />
    </Step>
  );
}

export function Headline({ call }: { call: ToolCallFields }): ReactNode {
  const workdir = useSession((view) => view.summary.workdir);
  const { verb, target } = headlineOf(call);
  return (
    <>
      <b>{relativeTo(workdir, verb)}</b> {target && <code>{relativeTo(workdir, target)}</code>}
    </>
  );
}

function Status({ call, decision }: Omit<ToolStepProps, "foldKey">): ReactNode {
  if (!decision) return <Progress call={call} />;
  if (!decision.option) return "Not answered";
  const how = decision.by === "policy" ? " by policy" : "";
  if (!decision.option.kind.startsWith("allow")) return <span data-bad>Denied{how}</span>;
  return (
    <>
      <span>Allowed{how}</span> <Progress call={call} />
    </>
  );
}

function Progress({ call: { status, unfinished } }: { call: ToolCall }): ReactNode {
  if (unfinished) return "Stopped";
  if (status === "failed") return <span data-bad>Failed</span>;
  if (isFinished(status)) return <Check aria-label="Done" />;
  // A call that began before the oldest event held may not have said where it stands.
  return status && <Spinner label="Running" />;
}

export function ToolGroup({
  foldKey,
  tools,
}: {
  foldKey: string;
  tools: ItemOf<"tool">[];
}): ReactNode {
  const calls = tools.map(({ call }) => call);
  const failed = calls.filter(
    ({ status, unfinished }) => status === "failed" && !unfinished,
  ).length;
  return (
    <Step
      foldKey={foldKey}
      icon={Layers}
      headline={<b>{summarise(calls)}</b>}
      status={failed > 0 && <span data-bad>{failed} failed</span>}
    />
  );
}
