/** Every bound on input, and why it is where it is. docs/limits.md lists the ones users can meet. */

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** A prompt's text. Several times what a model's context window holds of one message. */
export const MAX_PROMPT_BYTES: number = MIB;
/** A shared document's text, before and after an edit. */
export const MAX_DOCUMENT_BYTES: number = 2 * MIB;
/** Edits in one call of the agent's tool. Each is a search of the whole document. */
export const MAX_DOCUMENT_EDITS = 256;
/** A request body: room for a prompt and a document in which JSON escapes every byte to six. */
export const MAX_BODY_BYTES: number = 20 * MIB;
/** One line of an agent's stdout. The ACP SDK's own default. */
export const MAX_AGENT_FRAME_BYTES: number = 32 * MIB;
/** Nesting of any JSON taken in. Far below the depth at which `JSON.stringify` overflows. */
export const MAX_JSON_DEPTH = 64;
/** Turns waiting in one session. They are part of the snapshot, which must stay small. */
export const MAX_QUEUED_TURNS = 100;
/** Unanswered permission requests in one session, for the same reason. */
export const MAX_PENDING_PERMISSIONS = 100;
/** Unfinished tool calls remembered per turn, for the same reason. */
export const MAX_OPEN_TOOL_CALLS = 500;
/** Event sockets on one session. Each costs a send per batch. */
export const MAX_SUBSCRIBERS = 256;
/** Agents alive on one runner, by default. Real ones take 200 to 550 MB each. */
export const MAX_LIVE_AGENTS = 128;
/** Output one keeper holds on disk, by default, before it stops reading its agent. */
export const MAX_SPOOL_BYTES: number = 1024 * MIB;
/** Requests by one operator: this many at once, refilled at the rate below. */
export const REQUEST_BURST = 2000;
export const REQUESTS_PER_SECOND = 200;

/** One operator's tokens and share links, machines, and devices to notify. Each is listed whole. */
export const MAX_CREDENTIALS = 1000;
export const MAX_RUNNERS = 100;
export const MAX_PUSH_TARGETS = 20;
/** Unused codes, or browsers, of one credential. Past it the oldest goes, so none can crowd out another. */
export const MAX_SIGN_INS = 50;
export const MAX_OPERATORS = 10_000;
/** Anybody can begin a pairing, and each is a write. */
export const MAX_PENDING_PAIRINGS = 500;
export const MAX_PAIRINGS_PER_ADDRESS = 10;
/** Wrong pairing codes by one operator in ten minutes. A code has 40 bits. */
export const MAX_PAIRING_GUESSES = 10;

/** One attachment. The images of one prompt share it too, so that its frame fits what agents read. */
export const MAX_ATTACHMENT_BYTES: number = 20 * MIB;
export const MAX_TURN_ATTACHMENTS = 16;
/** Attachments in one session. An export's manifest lists them all. */
export const MAX_ATTACHMENTS = 1000;
/** A stored piece of a file. Half of what a row may hold. */
export const FILE_PIECE_BYTES: number = MIB;
/** An export that is restored, packed or unpacked. It is what one object holds on the free plan. */
export const MAX_RESTORE_BYTES: number = 1024 * MIB;
/** Files in such an export, and the size of its manifest. Both are held in memory. */
export const MAX_RESTORE_FILES = 20_000;
export const MAX_MANIFEST_BYTES: number = 4 * MIB;
/** Characters of a conversation that another agent is given: about 15,000 tokens of English. */
export const RECAP_LENGTH = 60_000;
/** Conversations in one page of what an agent has of its own. */
export const MAX_AGENT_SESSIONS = 200;
export const MAX_SEARCH_LENGTH = 256;
export const DEFAULT_PAGE_HITS = 20;
export const MAX_PAGE_HITS = 100;
/** Entries of the activity log. Past it the oldest goes. */
export const MAX_ACTIVITY_ENTRIES = 10_000;
export const MAX_USAGE_DAYS = 366;

/** A title, a name or an identifier. */
export const MAX_NAME_LENGTH = 256;
/** A path or a URL. Linux's PATH_MAX. */
export const MAX_PATH_LENGTH = 4096;
/** The text of a failure or a reason. Holds an agent's error and the tail of its stderr. */
export const MAX_MESSAGE_LENGTH = 8000;
/** Concepts in a context, options in a permission request, choices made at creation. */
export const MAX_LIST_ITEMS = 64;
/** The commands, or the options, that an agent advertises. They are kept whole in the snapshot. */
export const MAX_OFFER_BYTES: number = 256 * KIB;

/** A field larger than this leaves the log for a blob, so that pages and replays stay light. */
export const MAX_FIELD_BYTES: number = 64 * KIB;
/** Characters of such a field that stay in its event. */
export const PREVIEW_LENGTH = 4096;
/** Characters in a blob piece. Even escaped sixfold, a piece fits a batch. */
export const BLOB_PIECE_LENGTH: number = 64 * KIB;
/** Characters in one event of streamed text. Even escaped sixfold, it is never cut. */
export const MAX_TEXT_LENGTH: number = 10 * KIB;
/** What a batch aims for: small enough to cross a poor uplink between two heartbeats. */
export const BATCH_TARGET_BYTES: number = 256 * KIB;
/** What a batch never exceeds, even when a single entry is above the target. */
export const MAX_BATCH_BYTES: number = MIB;
/** A frame from a runner: its report, or the answer to a question. */
export const MAX_RUNNER_FRAME_BYTES: number = MIB;
/** Characters in a transcript row. At three bytes each it stays under SQLite's 2 MB. */
export const MAX_ROW_LENGTH: number = 512 * KIB;

export const DEFAULT_PAGE_EVENTS = 500;
export const MAX_PAGE_EVENTS = 10_000;
export const MAX_PAGE_BYTES: number = MIB;
export const DEFAULT_PAGE_SESSIONS = 50;
export const MAX_PAGE_SESSIONS = 200;
/** Names in one listing of a directory. */
export const MAX_DIRECTORY_ENTRIES = 1000;
/** How far behind a subscriber may be before it is told to reconnect. */
export const MAX_LAG_BYTES: number = 4 * MIB;
/** What one socket is sent in all, where the runtime does not say how much is still unread. */
export const MAX_BLIND_BYTES: number = 16 * MIB;

/** A keeper's log file. One older file is kept beside it. */
export const MAX_LOG_BYTES: number = MIB;
/** Keeper log files kept on a machine. */
export const MAX_LOG_FILES = 200;
/** What is kept of a checker command's output. */
export const MAX_CHECKER_OUTPUT_BYTES: number = 64 * KIB;

/** A size as a limit's refusal names it. */
export function formatBytes(bytes: number): string {
  if (bytes >= MIB) return `${Number((bytes / MIB).toFixed(1))} MiB`;
  return bytes >= KIB ? `${Math.round(bytes / KIB)} KiB` : `${bytes} bytes`;
}
