import { z } from "zod";
import { Name } from "./primitives.ts";

export const WorktreeRequest = z.strictObject({ branch: Name.nullish() });
export type WorktreeRequest = z.infer<typeof WorktreeRequest>;

export const Worktree = z.object({ branch: Name });
export type Worktree = z.infer<typeof Worktree>;

export const DeleteSession = z.object({ worktree: z.enum(["keep", "discard"]).optional() });
export type DeleteSession = z.infer<typeof DeleteSession>;
