import "./grant-dialog.css";
import { type ReactNode, useState } from "react";
import type { Descriptor, Grant } from "../../shared/client/index.ts";
import { MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { client } from "../server/client.ts";
import { type Loaded, useLoaded } from "../server/use-loaded.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Failure } from "../ui/failure.tsx";
import { TextField } from "../ui/text-field.tsx";
import { useTask } from "../ui/use-task.ts";

/** The grants that the person holds, and so can hand on. */
export type HeldGrants = Descriptor["grants"];

export function useHeldGrants(): Loaded<HeldGrants> {
  return useLoaded(["grants"], async () =>
    (await client.describe()).grants.filter(({ held }) => held),
  );
}

interface GrantDialogProps {
  title: string;
  verb: string;
  held: HeldGrants;
  suggested: Grant[];
  submit(name: string, grants: Grant[]): Promise<void>;
  onClose(): void;
  /** Further fields. */
  children?: ReactNode;
}

/** Asks for a name and some grants. */
export function GrantDialog({
  title,
  verb,
  held,
  suggested,
  submit,
  onClose,
  children,
}: GrantDialogProps): ReactNode {
  const [name, setName] = useState("");
  const [picked, setPicked] = useState(suggested);
  const task = useTask();
  const grants = held.flatMap((grant) => (picked.includes(grant.name) ? grant.name : []));
  const toggle = (grant: Grant): void =>
    setPicked(picked.includes(grant) ? picked.filter((it) => it !== grant) : [...picked, grant]);
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onSubmit={task.submitting(() => submit(name.trim(), grants).then(onClose))}
    >
      <TextField label="Name" prose maxLength={MAX_NAME_LENGTH} value={name} onChange={setName} />
      <fieldset className="grants">
        <legend>Grants</legend>
        {held.map((grant) => (
          <label key={grant.name}>
            <input
              type="checkbox"
              checked={grants.includes(grant.name)}
              onChange={() => toggle(grant.name)}
            />
            <b>{grant.name}</b>
            <span className="muted small">{grant.description}</span>
          </label>
        ))}
      </fieldset>
      {children}
      <Failure of={task} />
      <div className="dialog-buttons">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          type="submit"
          variant="primary"
          busy={task.busy}
          disabled={name.trim() === "" || grants.length === 0}
        >
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

export function describeGrants(grants: readonly Grant[]): string {
  return `Grants: ${grants.join(", ")}`;
}
