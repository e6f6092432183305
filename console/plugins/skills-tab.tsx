import type { ReactNode } from "react";
import type { RunnerInfo } from "../../shared/client/index.ts";
import { Topic } from "../settings/topic.tsx";

export default function SkillsTab({ runner }: { runner: RunnerInfo }): ReactNode {
  return <Topic title="Skills" about={`For every agent on ${runner.name}.`} />;
}
