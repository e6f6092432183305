import { z } from "zod";
import { MAX_HELD_SESSIONS, MAX_SHELLS } from "../limits.ts";
import { Directory } from "../schema/descriptor.ts";
import { LIBRARY_QUESTIONS } from "../schema/library.ts";
import { MCP_QUESTIONS } from "../schema/mcp.ts";
import { PLUGIN_QUESTIONS } from "../schema/plugins.ts";
import { Count, ErrorAnswer, Message, Name, Path, Uuid } from "../schema/primitives.ts";
import type { QuestionShape } from "../schema/question.ts";
import { SETTINGS_QUESTIONS } from "../schema/settings.ts";
import { FromTerminal, SHELL_QUESTIONS, ToTerminal } from "../schema/shell.ts";
import { WORKSPACE_QUESTIONS } from "../schema/workspace.ts";
import { HeartbeatMs } from "./keeper-link.ts";

/** The control socket between a runner and its operator. docs/protocol.md describes it. */

/** The version of this socket and of the keeper's. A change that an older peer can ignore keeps it. */
export const LINK_PROTOCOL = 1;

/** A runner names each connection, and the one it has dropped. Only a copy cannot name the open one. */
export const ConnectionIds = z.object({ connection: Uuid.optional(), replaces: Uuid.optional() });
export type ConnectionIds = z.infer<typeof ConnectionIds>;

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

/** What the server may ask of a machine, and the shape of each answer. */
export const QUESTIONS = {
  report: { input: z.object({}), answer: RunnerReport, deadlineMs: 5000 },
  workdir: {
    input: z.object({ path: Path.nullable() }),
    answer: z.object({ path: Path }),
    deadlineMs: 5000,
  },
  browse: { input: z.object({ path: Path.nullable() }), answer: Directory, deadlineMs: 10_000 },
  check_document: {
    input: z.object({ workdir: Path, path: Path, text: z.string() }),
    /** Null when the runner's config names no checker for the file's extension. */
    answer: z.object({ command: z.string(), passed: z.boolean(), output: z.string() }).nullable(),
    /** A checker is somebody's own program, and may be slow. */
    deadlineMs: 45_000,
  },
  ...SHELL_QUESTIONS,
  ...WORKSPACE_QUESTIONS,
  ...MCP_QUESTIONS,
  ...PLUGIN_QUESTIONS,
  ...SETTINGS_QUESTIONS,
  ...LIBRARY_QUESTIONS,
} as const satisfies Record<string, QuestionShape>;

export type Question = keyof typeof QUESTIONS;
export type InputOf<Asked extends Question> = z.infer<(typeof QUESTIONS)[Asked]["input"]>;
export type AnswerOf<Asked extends Question> = z.infer<(typeof QUESTIONS)[Asked]["answer"]>;

const epochOf = { session_id: Uuid, epoch: Count };

export const StartOrder = z.object({
  ...epochOf,
  harness: Name,
  account: Name.nullable(),
  workdir: Path,
});
export type StartOrder = z.infer<typeof StartOrder>;

/** The sessions that a runner keeps a folder for, and those of them that have a shell open. */
export const LocalSessions = z.object({
  folders: z.array(Uuid).max(MAX_HELD_SESSIONS),
  shells: z.array(Uuid).max(MAX_SHELLS),
});
export type LocalSessions = z.infer<typeof LocalSessions>;

export const RunnerFrame = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("hello"),
    report: RunnerReport,
    heartbeat_ms: HeartbeatMs,
    holding: LocalSessions.optional(),
  }),
  z.object({ type: z.literal("claim"), ...epochOf, digest: z.string().length(64) }),
  z.object({ type: z.literal("decline"), ...epochOf, message: Message }),
  z.object({ type: z.literal("terminal"), terminal: Uuid, frame: ToTerminal }),
  z.object({ type: z.literal("answer"), id: Uuid, value: z.unknown() }),
  z.object({ type: z.literal("refusal"), id: Uuid, error: ErrorAnswer }),
]);
export type RunnerFrame = z.infer<typeof RunnerFrame>;

export const OperatorFrame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("welcome") }),
  z.object({ type: z.literal("start"), order: StartOrder }),
  z.object({ type: z.literal("claimed"), ...epochOf, granted: z.boolean() }),
  z.object({ type: z.literal("release"), session_id: Uuid, because: z.enum(["ended", "deleted"]) }),
  z.object({
    type: z.literal("terminal"),
    terminal: Uuid,
    frame: z.discriminatedUnion("type", [
      z.object({ type: z.literal("open"), session_id: Uuid }),
      z.object({ type: z.literal("close") }),
      FromTerminal,
    ]),
  }),
  z.object({ type: z.literal("ask"), id: Uuid, question: z.string(), input: z.unknown() }),
]);
export type OperatorFrame = z.infer<typeof OperatorFrame>;
