import type { Context, SharedContext, SharedDocument } from "../../shared/client/index.ts";

/** What the person has done to the document in this browser since it was last shared. */
export type LocalChanges = Partial<SharedDocument>;

export interface BufferState {
  /** What the editor shows. */
  document: SharedDocument;
  /** What sharing it now would store. */
  context: Context;
  standing:
    | "private" // The agent has never been given it, or no longer has it.
    | "shared"
    | "changed" // Shared, and changed here since. The changes go with the next prompt.
    | "edited"; // The agent has edited it, and the person has yet to keep or revert that.
}

const BLANK: SharedDocument = { path: "notes.md", text: "", selection: null, cursor: null };
const NOTHING: Context = { url: null, concepts: [], document: null };

export function bufferState(shared: SharedContext | null, changes: LocalChanges): BufferState {
  const base = shared?.context ?? NOTHING;
  const document = { ...(base.document ?? BLANK), ...changes };
  const named = { ...document, path: document.path.trim() || BLANK.path };
  const context = { ...base, document: named };
  if (!base.document) return { document, context, standing: "private" };
  if (shared?.edited_text !== null) return { document, context, standing: "edited" };
  return { document, context, standing: isSame(named, base.document) ? "shared" : "changed" };
}

function isSame(a: SharedDocument, b: SharedDocument): boolean {
  const places = ({ selection, cursor }: SharedDocument): string =>
    JSON.stringify([selection, cursor]);
  return a.path === b.path && a.text === b.text && places(a) === places(b);
}
