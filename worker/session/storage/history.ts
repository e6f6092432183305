import type { SessionState } from "../../../shared/session/session-state.ts";
import type { Attachments } from "./attachments.ts";
import type { SentAttachments } from "./sent-attachments.ts";
import type { Transcript } from "./transcript.ts";

/** All that a session has stored, for what reads it whole. */
export interface History {
  state: SessionState;
  transcript: Transcript;
  attachments: Attachments;
  sentAttachments: SentAttachments;
}
