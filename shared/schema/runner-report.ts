import { z } from "zod";
import { Message, Name, Path, Uuid } from "./primitives.ts";

/** What a runner says of its machine. */

export const HarnessReport = z.object({
  name: Name,
  launch: Message,
  /** Whether starting it needs no download. */
  installed: z.boolean(),
  /** Why it cannot run here; null if it can. */
  install_hint: Message.nullable(),
  /** `missing` names the runner's variables that the account reads and that are not set. */
  accounts: z.array(z.object({ name: Name, missing: z.array(Name) })),
});
export type HarnessReport = z.infer<typeof HarnessReport>;

export const RunnerReport = z.object({
  name: Name,
  version: Name,
  roots: z.array(Path).min(1),
  allow: z.array(Name),
  /** Whether its agents are given the shell as tools. */
  agent_shell: z.boolean().optional(),
  harnesses: z.array(HarnessReport),
});
export type RunnerReport = z.infer<typeof RunnerReport>;

/** A runner names each connection, and the one it has dropped. Only a copy cannot name the open one. */
export const ConnectionIds = z.object({ connection: Uuid.optional(), replaces: Uuid.optional() });
export type ConnectionIds = z.infer<typeof ConnectionIds>;
