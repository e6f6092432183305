import type { Context, SharedContext, SharedDocument } from "../../shared/client/index.ts";
import {
  BLANK,
  isIdentical,
  isSameDocument,
  type LocalCopy,
  named,
  reconciled,
} from "./local-copy.ts";

export interface BufferState {
  copy: LocalCopy | null;
  /** What the editor shows. */
  document: SharedDocument;
  /** What sharing it now would store. */
  context: Context;
  status:
    | "private" // Only this browser has it. Another document may be shared meanwhile.
    | "shared"
    | "changed" // Shared, and changed here since. The changes go with the next prompt.
    | "collided"; // Changed here and elsewhere in the same lines. Nothing goes until one is chosen.
  /** The server's document, whichever one the editor shows. */
  sharedDocument: SharedDocument | null;
  /** That document after edits by the agent, which the person has yet to keep or revert. */
  editedText: string | null;
  /** The version of the context that all this follows from. */
  version: number;
}

const NOTHING: Context = { url: null, concepts: [], document: null };

export function bufferState(shared: SharedContext | null, kept: LocalCopy | null): BufferState {
  const copy = shared ? reconciled(kept, shared) : kept;
  const base = shared?.context ?? NOTHING;
  const document = copy?.document ?? base.document ?? BLANK;
  const version = shared?.version ?? 0;
  return {
    copy,
    document,
    context: { ...base, document: named(document) },
    status: statusOf(copy, base.document, version),
    sharedDocument: base.document,
    editedText: shared?.edited_text ?? null,
    version,
  };
}

function statusOf(
  copy: LocalCopy | null,
  theirs: SharedDocument | null,
  version: number,
): BufferState["status"] {
  if (!theirs || copy?.kind === "private") return "private";
  if (!copy) return "shared";
  // Another tab may have heard of a later document than this one has.
  if (!isSameDocument(copy.base, theirs)) return "private";
  if (copy.version < version) return "collided";
  return isIdentical(named(copy.document), theirs) ? "shared" : "changed";
}

/** Whether the editor holds the shared document, with or without changes that fit it. */
export function showsShared({ status }: BufferState): boolean {
  return status === "shared" || status === "changed";
}
