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

/** A picker each for the model, the mode and permissions, and one menu for other options. */
export function SessionOptions({ crowded }: { crowded: boolean }): ReactNode {
  const { id } = useScope().session;
  const { config_options, permissions } = useSession((view) => view.summary);
  const propsFor = (option: ConfigOption): ChoiceProps<OptionValue> => ({
    label: option.name,
    choices: choicesOf(option),
    value: option.current_value,
    onChange: (value) => attempt(() => client.configure(id, option.id, value)),
  });
  const secondary = config_options.filter((option) => !isMain(option));
  return (
    <div className="session-options" data-crowded={crowded}>
      {config_options.filter(isMain).map((option) => (
        <Picker
          key={option.id}
          icon={isMode(option) ? Route : Cpu}
          shrinksLast={isMode(option)}
          {...propsFor(option)}
        />
      ))}
      <Picker
        label="Permissions"
        icon={Shield}
        choices={POLICIES}
        value={permissions}
        onChange={(policy) => attempt(() => client.update(id, { permissions: policy }))}
      />
      {secondary.length > 0 && (
        <PickerGroup label="More options" groups={secondary.map(propsFor)} />
      )}
    </div>
  );
}
