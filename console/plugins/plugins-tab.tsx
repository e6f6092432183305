import type { ReactNode } from "react";
import type { RunnerInfo } from "../../shared/client/index.ts";
import { Topic } from "../settings/topic.tsx";

export default function PluginsTab({ runner }: { runner: RunnerInfo }): ReactNode {
  return <Topic title="Plugins" about={`For every agent on ${runner.name}.`} />;
}
