import { type Context, createContext, use } from "react";
import { useStore } from "zustand";
import { SHARED_SESSION } from "../app/paths.ts";
import { SessionFiles } from "../attachments/session-files.ts";
import { Uploads } from "../attachments/uploads.ts";
import { Outbox } from "../composer/outbox.ts";
import { SharedBuffer } from "../context/shared-buffer.ts";
import type { Place } from "./excerpt.ts";
import { LiveSession, type SessionView } from "./live-session.ts";

/** What everything on a session's page shares. */
export interface Scope {
  session: LiveSession;
  outbox: Outbox;
  buffer: SharedBuffer;
  files: SessionFiles;
  uploads: Uploads;
}

export async function openScope(id: string, place: Place | null = null): Promise<Scope> {
  const session = await LiveSession.open(id);
  if (place) await session.visit(place);
  const files = new SessionFiles(id);
  const uploads = new Uploads(id, files);
  const buffer = new SharedBuffer(session);
  return { session, buffer, files, uploads, outbox: new Outbox(session, buffer) };
}

/** Whether this page came by a share link, and so can only read. */
export const READ_ONLY: boolean = SHARED_SESSION !== null;

export const SessionScope: Context<Scope | null> = createContext<Scope | null>(null);

export function useScope(): Scope {
  const scope = use(SessionScope);
  if (!scope) throw new Error("This belongs inside a session's page.");
  return scope;
}

/** A part of the open session. The caller is drawn again only when that part changes. */
export function useSession<Part>(select: (view: SessionView) => Part): Part {
  return useStore(useScope().session.view, select);
}
