import type { SharedContext, SharedDocument, WorkspaceFile } from "../../shared/client/index.ts";
import { persistedStore } from "../browser/persisted-store.ts";
import { BLANK, type LocalCopy } from "./local-copy.ts";

/**
 * Takes what the first release kept in the browser: loose fields to lay over the shared document, and
 * a file. Nothing says which document that text was typed into, so it becomes a private one.
 */
export function migrateLegacyCopy(sessionId: string, shared: SharedContext): LocalCopy | null {
  const fields = persistedStore<Partial<SharedDocument>>(`session.${sessionId}.document`, {});
  const disk = persistedStore<{ file?: WorkspaceFile | null }>(`session.${sessionId}.file`, {});
  const [changes, { file }] = [fields.getState(), disk.getState()];
  fields.setState({}, true);
  disk.setState({}, true);
  const base = shared.context?.document;
  const { path, text, selection, cursor } = { ...(base ?? BLANK), ...changes };
  const link = file?.path === path ? { file: { path, revision: file.revision } } : null;
  const document = { path, text, selection, cursor, ...link };
  if (changes.text !== undefined && (text !== base?.text || path !== base.path))
    return { kind: "private", document, fileText: link && (file?.text ?? null) };
  if (!base || base.file || !link) return null;
  return { kind: "working", document, base, version: shared.version };
}
