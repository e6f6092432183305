import { join } from "node:path";

/** Where a runner keeps things, under the data directory. docs/storage.md describes each. */
export interface RunnerPaths {
  root: string;
  identity: string;
  lock: string;
  epochs: string;
  children: string;
  damaged: string;
  logs: string;
  adapters: string;
  demo: string;
  /** A folder for each session that has a shell or attachments here. It goes when the session does. */
  sessions: string;
  worktrees: string;
  mcp: string;
  plugins: string;
}

export function runnerPaths(data: string): RunnerPaths {
  const root = join(data, "runner");
  return {
    root,
    identity: join(root, "identity.json"),
    lock: join(root, "lock"),
    epochs: join(root, "epochs"),
    children: join(root, "children"),
    damaged: join(root, "damaged"),
    logs: join(root, "logs"),
    adapters: join(root, "adapters"),
    demo: join(root, "demo"),
    sessions: join(root, "sessions"),
    worktrees: join(root, "worktrees"),
    mcp: join(root, "mcp"),
    plugins: join(root, "plugins"),
  };
}
