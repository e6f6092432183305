import { z } from "zod";
import { MAX_LIST_ITEMS } from "../limits.ts";
import { Count, Name, Path } from "./primitives.ts";

export const Position = z
  .strictObject({ line: Count, column: Count })
  .meta({ id: "Position", description: "Zero-based. Columns count UTF-16 code units." });
export type Position = z.infer<typeof Position>;

export const SharedDocument = z.strictObject({
  path: Path,
  text: z.string(),
  selection: z.strictObject({ start: Position, end: Position }).nullable().default(null),
  cursor: Position.nullable().default(null),
  file: z
    .strictObject({ path: Path, revision: Name })
    .optional()
    .describe("The file in the working directory that it is from, as last opened or saved."),
});
export type SharedDocument = z.infer<typeof SharedDocument>;

export const Context = z
  .strictObject({
    url: Path.nullable().default(null),
    concepts: z.array(Name).max(MAX_LIST_ITEMS).default([]),
    document: SharedDocument.nullable().default(null),
  })
  .meta({ id: "Context", description: "What the person is looking at." });
export type Context = z.infer<typeof Context>;
export type ContextInput = z.input<typeof Context>;

export const SharedContext = z.object({
  context: Context.nullable().describe("As the person last shared it."),
  edited_text: z.string().nullable().describe("Its document after the agent's edits, if any."),
  told: z.boolean().describe("Whether a prompt has been prefaced with it."),
  version: Count.describe("Rises whenever it is shared or edited. 0 until then."),
});
export type SharedContext = z.infer<typeof SharedContext>;

export const ContextVersion = Count.describe(
  "The `version` that this context was made from. If there is a later one, the answer is `Conflict`.",
);

export const DocumentEdit = z.object({
  old_string: z.string().describe("Text that occurs exactly once in the document."),
  new_string: z.string().describe("What replaces it."),
});
export type DocumentEdit = z.infer<typeof DocumentEdit>;
