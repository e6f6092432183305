import { type Context, createContext, use } from "react";
import { useStore } from "zustand";
import type { Outbox } from "../composer/outbox.ts";
import type { SharedBuffer } from "../context/shared-buffer.ts";
import type { LiveSession, SessionView } from "./live-session.ts";

/** What everything on a session's page shares. */
export interface Scope {
  session: LiveSession;
  outbox: Outbox;
  buffer: SharedBuffer;
}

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
