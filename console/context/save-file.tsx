import { Check, Save } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { WorkspaceFile } from "../../shared/client/index.ts";
import DiffView from "../content/diff-view.tsx";
import { useCommands } from "../palette/commands.ts";
import { useScope } from "../session/session-scope.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { attempt } from "../ui/toasts.tsx";
import { saveToWorkspace } from "./workspace-file.ts";

interface SaveFileProps {
  /** As it was on disk when it was opened or last saved. */
  file: WorkspaceFile;
  text: string;
}

export function SaveFile({ file, text }: SaveFileProps): ReactNode {
  const scope = useScope();
  const [busy, setBusy] = useState(false);
  const [onDisk, setOnDisk] = useState<WorkspaceFile | null>(null);
  const edited = text !== file.text;

  async function save(base: WorkspaceFile): Promise<void> {
    if (busy || !edited) return;
    setBusy(true);
    setOnDisk(await saveToWorkspace(scope, base).finally(() => setBusy(false)));
  }

  function takeTheirs(theirs: WorkspaceFile): void {
    scope.buffer.open(theirs, theirs);
    setOnDisk(null);
  }

  useCommands([{ label: "Save the file", icon: Save, keys: "Mod+S", run: () => save(file) }]);
  return (
    <>
      <Button
        className="context-save"
        variant={edited ? "outline" : "quiet"}
        icon={edited ? Save : Check}
        busy={busy}
        disabled={!edited}
        onClick={() => attempt(() => save(file))}
      >
        {edited ? "Save" : "Saved"}
      </Button>
      {onDisk && (
        <Dialog label="Changed on disk" className="save-conflict" onClose={() => setOnDisk(null)}>
          <div className="dialog-body stack">
            <h2>This file has changed on disk</h2>
            <p className="muted">Nothing was saved. Overwriting would do this to it:</p>
            <DiffView path={file.path} before={onDisk.text} after={text} />
            <div className="dialog-buttons">
              <Button onClick={() => setOnDisk(null)}>Cancel</Button>
              <Button onClick={() => takeTheirs(onDisk)}>Discard my edits</Button>
              <Button variant="danger" busy={busy} onClick={() => attempt(() => save(onDisk))}>
                Overwrite
              </Button>
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
