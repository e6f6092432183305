import type { ReactNode } from "react";
import type { RunnerInfo } from "../../shared/client/index.ts";
import { Topic } from "../settings/topic.tsx";

export default function McpTab({ runner }: { runner: RunnerInfo }): ReactNode {
  return <Topic title="MCP servers" about={`For every agent on ${runner.name}.`} />;
}
