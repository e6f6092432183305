export const HOME = "/";
export const NEW_SESSION = "/new";
export const ABOUT = "/about";
export const SESSION = "/sessions/:id/:pane?";

export function sessionPath(id: string, pane?: string): string {
  return pane ? `/sessions/${id}/${pane}` : `/sessions/${id}`;
}
