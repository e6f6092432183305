import type { Context } from "../../shared/schema/context.ts";
import type { Transcript } from "./transcript.ts";

/** The context last shared, whole, with the agent's edits since then applied to its document. */
export function latestContext(transcript: Transcript): Context | null {
  const shared = transcript.state.context;
  if (!shared) return null;
  const { context } = transcript.whole(shared.index, "request", "context_shared");
  if (!context?.document || shared.edit_index === null) return context;
  const { path, text } = transcript.whole(shared.edit_index, "document_edit");
  // Positions were in the text as it was shared.
  return { ...context, document: { path, text, selection: null, cursor: null } };
}
