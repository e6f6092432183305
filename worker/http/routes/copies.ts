import { z } from "zod";
import { MAX_RESTORE_BYTES } from "../../../shared/limits.ts";
import {
  AgentSessionPage,
  AgentSessionQuery,
  ExportFormat,
  ForkSession,
  ImportSession,
  RestoreSession,
} from "../../../shared/schema/library.ts";
import { Summary } from "../../../shared/schema/session.ts";
import { askRunner, operatorOf, sessionOf } from "../../objects.ts";
import { actorOf } from "../actor.ts";
import type { Api } from "../api.ts";
import { download } from "../download.ts";
import { uploadOf } from "../input.ts";
import { mayApprove } from "./sessions.ts";

const MEDIA_TYPES: Record<ExportFormat, string> = {
  md: "text/markdown; charset=utf-8",
  jsonl: "application/x-ndjson",
  zip: "application/zip",
};

/** The ways in which a conversation moves: fork, export, restore and import. */
export function addCopyRoutes(api: Api): void {
  api.route(
    {
      method: "post",
      path: "/assistant/sessions/{id}/fork",
      summary: "Copy a session, or its first turns, onto the same or another harness",
      access: "drive",
      body: ForkSession,
      status: 201,
      answer: Summary,
    },
    async ({ request, env, caller, params, body }) => {
      const { subject } = caller;
      const approves = mayApprove(caller, body.permissions);
      return operatorOf(env, subject).forkSession(
        subject,
        params.id,
        body,
        approves,
        actorOf(request, caller),
      );
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/sessions/{id}/export",
      summary: "Download a session as Markdown, as JSONL, or as a ZIP that can be restored",
      access: "read",
      query: z.object({ format: ExportFormat.default("md") }),
    },
    async ({ request, env, caller, params, query: { format } }) => {
      const { summary, content } = await sessionOf(env, caller.subject, params.id).export(format);
      await operatorOf(env, caller.subject).noteActivity(
        "exported",
        params.id,
        actorOf(request, caller),
      );
      return download(content, {
        name: `${summary.title ?? "session"}.${format}`,
        type: MEDIA_TYPES[format],
      });
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/restore",
      summary: "Make a session from a ZIP export, sent as the body",
      access: "drive",
      query: RestoreSession,
      upload: MEDIA_TYPES.zip,
      status: 201,
      answer: Summary,
    },
    async ({ request, env, caller, query }) => {
      const [{ subject }, id] = [caller, crypto.randomUUID()];
      const upload = uploadOf(request, "An export", MAX_RESTORE_BYTES);
      const entry = await sessionOf(env, subject, id).becomeRestored(subject, id, query, upload);
      return operatorOf(env, subject).listCopy(
        subject,
        entry,
        "restored",
        actorOf(request, caller),
      );
    },
  );

  api.route(
    {
      method: "get",
      path: "/assistant/runners/{id}/agent-sessions",
      summary: "The conversations that an agent has of its own for a directory",
      access: "drive",
      query: AgentSessionQuery,
      answer: AgentSessionPage,
    },
    async ({ env, caller: { subject }, params, query }) => {
      const { harness, account = null, workdir = null, cursor = null } = query;
      const page = await askRunner(env, subject, params.id, "agent_sessions", {
        harness,
        account,
        workdir,
        cursor,
      });
      return operatorOf(env, subject).withSessions(params.id, query, page);
    },
  );

  api.route(
    {
      method: "post",
      path: "/assistant/sessions/import",
      summary: "Load a conversation begun in the agent's own program, and store its history",
      access: "drive",
      body: ImportSession,
      status: 201,
      answer: Summary,
    },
    async ({ request, env, caller, body }) => {
      const { subject } = caller;
      const operator = operatorOf(env, subject);
      const id = await operator.beginImport(
        subject,
        body,
        mayApprove(caller, body.permissions),
        actorOf(request, caller),
      );
      try {
        const summary = await sessionOf(env, subject, id).control("resume");
        await operator.markRead(id, summary.turns_ended);
        return summary;
      } catch (error) {
        // The agent still has all of it, so nothing is lost by trying again from nothing.
        await sessionOf(env, subject, id).erase();
        await operator.removeSession(id);
        throw error;
      }
    },
  );
}
