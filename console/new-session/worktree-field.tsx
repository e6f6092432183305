import { GitBranch } from "lucide-react";
import { lazy, type ReactNode, useState } from "react";
import type { RunnerInfo, WorktreeRequest } from "../../shared/client/index.ts";
import { MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { Boundary } from "../ui/boundary.tsx";
import { Button } from "../ui/button.tsx";
import { SelectField } from "../ui/field.tsx";
import { TextField } from "../ui/text-field.tsx";

const WorktreesDialog = lazy(() => import("./worktrees-dialog.tsx"));

const PLACES = [
  { value: false, name: "The directory" },
  {
    value: true,
    name: "A new worktree",
    description: "Its own git checkout and branch, from the last commit.",
  },
];

interface WorktreeFieldsProps {
  worktree: WorktreeRequest | null;
  onChange(worktree: WorktreeRequest | null): void;
}

export function WorktreeFields({ worktree, onChange }: WorktreeFieldsProps): ReactNode {
  return (
    <>
      <SelectField
        label="Work in"
        choices={PLACES}
        value={worktree !== null}
        onChange={(own) => onChange(own ? {} : null)}
      />
      {worktree && (
        <TextField
          label="New branch"
          placeholder="Named for you"
          maxLength={MAX_NAME_LENGTH}
          value={worktree.branch ?? ""}
          onChange={(typed) => onChange({ branch: typed.trim() || null })}
        />
      )}
    </>
  );
}

interface ShowWorktreesProps {
  runner: RunnerInfo;
  onStartIn(path: string): void;
}

export function ShowWorktrees({ runner, onStartIn }: ShowWorktreesProps): ReactNode {
  const [shown, setShown] = useState(false);
  function close(path: string | null): void {
    setShown(false);
    if (path !== null) onStartIn(path);
  }
  return (
    <div className="show-worktrees">
      <Button variant="quiet" icon={GitBranch} onClick={() => setShown(true)}>
        <span className="truncate">Worktrees on {runner.name}</span>
      </Button>
      {shown && (
        <Boundary>
          <WorktreesDialog runner={runner} onClose={close} />
        </Boundary>
      )}
    </div>
  );
}
