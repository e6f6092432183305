import { z } from "zod";
import { LonglineError, tooLarge } from "../../../shared/errors.ts";
import {
  DEFAULT_SUGGESTIONS,
  MAX_DOCUMENT_BYTES,
  MAX_SUGGESTIONS,
} from "../../../shared/limits.ts";
import type { AnswerOf, InputOf } from "../../../shared/link/runner-link.ts";
import { Path } from "../../../shared/schema/primitives.ts";
import {
  Changes,
  DiffQuery,
  FileDiff,
  FileMatches,
  FilePath,
  SavedFile,
  SaveFile,
  SearchText,
  WorkspaceFile,
} from "../../../shared/schema/workspace.ts";
import { exceeds } from "../../../shared/text.ts";
import type { Env } from "../../env.ts";
import { askRunner, sessionOf } from "../../objects.ts";
import { type Api, queryInt } from "../api.ts";
import type { Caller } from "../auth.ts";

interface SessionCall {
  env: Env;
  caller: Caller;
  params: { id: string };
}

type AboutWorkdir = "changes" | "file_diff" | "read_file" | "save_file";

/** Asks a session's machine about its working directory. The agent need not be up. */
async function askAbout<Asked extends AboutWorkdir>(
  { env, caller: { subject }, params }: SessionCall,
  question: Asked,
  input: Omit<InputOf<Asked>, "workdir">,
): Promise<AnswerOf<Asked>> {
  const { runner, workdir } = await sessionOf(env, subject, params.id).summary();
  return askRunner(env, subject, runner, question, { ...input, workdir } as InputOf<Asked>);
}

async function readWhole(call: SessionCall, path: string): Promise<WorkspaceFile> {
  let piece = await askAbout(call, "read_file", { path, offset: 0 });
  const file = { path, text: piece.text, revision: piece.revision };
  while (piece.has_more && piece.text !== "") {
    piece = await askAbout(call, "read_file", { path, offset: file.text.length });
    if (piece.revision !== file.revision)
      throw new LonglineError("Conflict", `${path} changed while it was being read. Try again.`);
    file.text += piece.text;
    if (file.text.length > MAX_DOCUMENT_BYTES) throw tooLarge("A file", MAX_DOCUMENT_BYTES);
  }
  return file;
}

export function addWorkspaceRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/changes",
      summary: "The git status of the working directory",
      access: "drive",
      answer: Changes,
    },
    (call) => askAbout(call, "changes", {}),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/diff",
      summary: "How one file differs from the last commit",
      access: "drive",
      query: DiffQuery,
      answer: FileDiff,
    },
    (call) => askAbout(call, "file_diff", call.query),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/file",
      summary: "A text file in the working directory",
      access: "drive",
      query: z.object({ path: FilePath }),
      answer: WorkspaceFile,
    },
    (call) => readWhole(call, call.query.path),
  );

  api.route(
    {
      method: "put",
      path: "/assistant/sessions/{id}/file",
      summary: "Save a text file, unless it has changed on disk",
      access: "drive",
      body: SaveFile,
      answer: SavedFile,
    },
    (call) => {
      if (exceeds(call.body.text, MAX_DOCUMENT_BYTES)) throw tooLarge("A file", MAX_DOCUMENT_BYTES);
      return askAbout(call, "save_file", call.body);
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/files",
      summary: "The files in one of a runner's directories whose paths are most like a query",
      access: "drive",
      query: z.object({
        workdir: Path.optional().describe("By default, the runner's first root."),
        query: SearchText.optional(),
        limit: queryInt(1).optional(),
      }),
      answer: FileMatches,
    },
    ({ env, caller: { subject }, params, query: { workdir, query, limit } }) =>
      askRunner(env, subject, params.id, "suggest_files", {
        workdir: workdir ?? null,
        query: query ?? "",
        limit: Math.min(limit ?? DEFAULT_SUGGESTIONS, MAX_SUGGESTIONS),
      }),
  );
}
