import { KIB, MIB } from "./limits.ts";

/** Shells open on one machine. Each is a Node process of up to about 100 MB, and whatever it runs. */
export const MAX_SHELLS = 32;
/** A shell that nobody has used or watched for this long, and that runs no command, is stopped. */
export const MAX_SHELL_IDLE_MS: number = 7 * 24 * 60 * 60_000;
/** A background command is one argument of a process, and Linux takes 128 KiB in one. */
export const MAX_COMMAND_BYTES: number = 64 * KIB;
/** Background commands running in one shell. Each holds its output in memory. */
export const MAX_BACKGROUND_COMMANDS = 16;
/** Commands whose result a machine keeps for a session, and whose retry it therefore recognises. */
export const MAX_KEPT_COMMANDS = 200;
/** Characters kept of one command's output: its last. */
export const MAX_KEPT_OUTPUT_LENGTH: number = 256 * KIB;
/** Characters of output in one answer. Even escaped sixfold, they fit a frame from the runner. */
export const OUTPUT_PAGE_LENGTH: number = 64 * KIB;
/** How long one call waits for a command. The agent's calls wait less, as agents give up at a minute. */
export const MAX_WAIT_SECONDS = 600;
export const MAX_AGENT_WAIT_SECONDS = 50;
export const DEFAULT_WAIT_SECONDS = 10;
/** Characters of input in one call or frame. */
export const MAX_INPUT_LENGTH: number = 16 * KIB;
/** Input that the program in a terminal has not read yet. */
export const MAX_UNREAD_INPUT_BYTES: number = MIB;
/** A terminal's size. Its screen and scrollback are held in memory, at 12 bytes a cell. */
export const MAX_COLUMNS = 500;
export const MAX_ROWS = 200;
export const SCROLLBACK_LINES = 1000;
/** Characters in one frame to a terminal. */
export const TERMINAL_FRAME_LENGTH: number = 32 * KIB;
/** Characters that a terminal may have been sent and not acknowledged. Past them it skips ahead. */
export const TERMINAL_WINDOW_LENGTH: number = 128 * KIB;
/** Sessions that a runner names on connecting. Their ids fill less than half a frame. */
export const MAX_HELD_SESSIONS = 10_000;
