import type { ReactNode } from "react";
import type { Inventory } from "../../shared/client/index.ts";
import { SelectField } from "../ui/field.tsx";
import { DirectoryField } from "./directory-field.tsx";
import type { Picks, Setup } from "./picks.ts";

interface PlaceFieldsProps {
  inventory: Inventory;
  setup: Setup;
  onChange(picks: Picks): void;
}

export function PlaceFields({ inventory, setup, onChange }: PlaceFieldsProps): ReactNode {
  const online = inventory.runners.filter((runner) => runner.online);
  return (
    <>
      <SelectField
        label="Machine"
        choices={online.map(({ id, name }) => ({ value: id, name }))}
        value={setup.runner.id}
        onChange={(runner) => onChange({ runner })}
      />
      <DirectoryField
        runner={setup.runner}
        path={setup.request.workdir}
        onChange={(path) => onChange({ workdirs: { [setup.runner.id]: path } })}
      />
    </>
  );
}
