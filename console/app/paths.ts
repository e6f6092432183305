export const HOME = "/";
export const NEW_SESSION = "/new";
export const ABOUT = "/about";
export const SETTINGS = "/settings";
export const MACHINE = "/machine/:id?/:tab?";
export const PAIR = "/pair";
export const SESSION = "/sessions/:id/:pane?";

export function sessionPath(id: string, pane?: string): string {
  return pane ? `/sessions/${id}/${pane}` : `/sessions/${id}`;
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
