import type { Context, SharedContext } from "../../shared/schema/context.ts";
import { contextVersion } from "./decide/context.ts";
import type { Transcript } from "./storage/transcript.ts";

export function sharedContext(transcript: Transcript): SharedContext {
  const version = contextVersion(transcript.state);
  if (!transcript.state.context) return { context: null, edited_text: null, told: false, version };
  const { index, edit_index, told } = transcript.state.context;
  const { context } = transcript.whole(index, "request", "context_shared");
  const edited_text =
    edit_index === null ? null : transcript.whole(edit_index, "document_edit").text;
  return { context, edited_text, told, version };
}

/** The context last shared, with the agent's edits since then applied to its document. */
export function latestContext(transcript: Transcript): Context | null {
  const { context, edited_text: text } = sharedContext(transcript);
  if (!context?.document || text === null) return context;
  // Positions were in the text as it was shared.
  return { ...context, document: { ...context.document, text, selection: null, cursor: null } };
}
