export const HOME = "/";
export const NEW_SESSION = "/new";
export const ABOUT = "/about";
export const SETTINGS = "/settings";
export const MACHINE = "/machine/:id?/:tab?";
export const SEARCH = "/search";
export const IMPORT = "/import";
export const ACTIVITY = "/activity";
export const PAIR = "/pair";
export const SESSION = "/sessions/:id/:pane?";

export function sessionPath(id: string, pane?: string): string {
  return pane ? `/sessions/${id}/${pane}` : `/sessions/${id}`;
}

/** A place in a transcript that a search has found. */
export interface Place {
  /** The event at which the passage begins. */
  index: number;
  words: string[];
}

/** A session, opened at a place that a search has found. */
export function placePath(id: string, { index, words }: Place): string {
  const marks = words.map((word) => ["mark", word]);
  return `${sessionPath(id)}?${new URLSearchParams([["at", String(index)], ...marks])}`;
}

export function placeIn(search: string): Place | null {
  const query = new URLSearchParams(search);
  const at = query.get("at") ?? "";
  if (!/^\d+$/.test(at)) return null;
  return { index: Number(at), words: query.getAll("mark").filter(Boolean) };
}

export function searchPath(words: string): string {
  return `${SEARCH}?${new URLSearchParams({ q: words })}`;
}

/** Without an id, the first machine. */
export function machinePath(id?: string, tab?: string): string {
  return ["/machine", id, tab].filter(Boolean).join("/");
}

export function sharePath(id: string): string {
  return `/share/${id}`;
}

/** The session that this page's share link opens; null on any other page. Its token is the fragment. */
export const SHARED_SESSION: string | null =
  /^\/share\/([\w-]+)$/.exec(location.pathname)?.[1] ?? null;
