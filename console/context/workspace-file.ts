import { LonglineError, type WorkspaceFile } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import type { Scope } from "../session/session-scope.ts";
import { askToConfirm } from "../ui/question.tsx";

/** Moving a file between the machine's disk and the context pane. */

/** Whether the editor may be given other text: it holds nothing that is only there, or the person agrees. */
export async function mayReplace({ buffer }: Scope, name: string): Promise<boolean> {
  const { document, standing } = buffer.state();
  if (standing === "edited")
    throw new Error("Keep or revert the agent’s edits in the context pane first.");
  if (document.text.trim() === "" || document.text === buffer.disk.getState().file?.text)
    return true;
  const warning = "The text that is in the editor now will be replaced.";
  return askToConfirm({ title: `Open ${name}?`, verb: "Replace", warning });
}

/** Answers whether it was opened. */
export async function openFromWorkspace(scope: Scope, path: string): Promise<boolean> {
  const file = await client.workspace.read(scope.session.id, path);
  if (!(await mayReplace(scope, path))) return false;
  scope.buffer.open(file, file);
  return true;
}

/** Saves the editor's text over `base`. If the disk has something else by now, answers with that. */
export async function saveToWorkspace(
  { session, buffer }: Scope,
  base: WorkspaceFile,
): Promise<WorkspaceFile | null> {
  const { text } = buffer.state().document;
  try {
    const saved = await client.workspace.save(session.id, { ...base, text });
    // Another file may have been opened meanwhile.
    if (buffer.disk.getState().file?.path === base.path)
      buffer.disk.setState({ file: { ...saved, text } });
    return null;
  } catch (error) {
    if (!(error instanceof LonglineError && error.type === "Conflict")) throw error;
    return client.workspace.read(session.id, base.path);
  }
}
