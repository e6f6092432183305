import { Cpu, Route, Shield } from "lucide-react";
import type { ReactNode } from "react";
import type { ConfigOption, OptionValue } from "../../shared/client/index.ts";
import { isMode } from "../../shared/session/choices.ts";
import { client } from "../server/client.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { choicesOf, isMain } from "../sessions/agent-options.ts";
import { POLICIES } from "../sessions/policies.ts";
import type { ChoiceProps } from "../ui/field.tsx";
import { Picker, PickerGroup } from "../ui/menu.tsx";
import { attempt } from "../ui/toasts.tsx";

/** The model and the mode, each a press away, and the rest behind one button. */
export function SessionOptions({ crowded }: { crowded: boolean }): ReactNode {
  const { id } = useScope().session;
  const { config_options, permissions } = useSession((view) => view.summary);
  const choosing = (option: ConfigOption): ChoiceProps<OptionValue> => ({
    label: option.name,
    choices: choicesOf(option),
    value: option.current_value,
    onChange: (value) => attempt(() => client.configure(id, option.id, value)),
  });
  const lesser = config_options.filter((option) => !isMain(option));
  return (
    <div className="session-options" data-crowded={crowded}>
      {config_options.filter(isMain).map((option) => (
        <Picker key={option.id} icon={isMode(option) ? Route : Cpu} {...choosing(option)} />
      ))}
      <Picker
        label="Permissions"
        icon={Shield}
        choices={POLICIES}
        value={permissions}
        onChange={(policy) => attempt(() => client.update(id, { permissions: policy }))}
      />
      {lesser.length > 0 && <PickerGroup label="More options" groups={lesser.map(choosing)} />}
    </div>
  );
}
