import type { ReactNode } from "react";
import { Field } from "./field.tsx";

export interface TextProps {
  label: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  hint?: ReactNode;
  maxLength?: number;
  multiline?: boolean;
}

/** A field that a phone neither capitalises nor corrects. */
export function TextField({ label, hint, multiline, onChange, ...rest }: TextProps): ReactNode {
  const Control = multiline ? "textarea" : "input";
  return (
    <Field label={label} hint={hint}>
      {(id) => (
        <Control
          id={id}
          className="input"
          autoCapitalize="off"
          autoComplete="off"
          autoCorrect="off"
          spellCheck={false}
          onChange={({ target }) => onChange(target.value)}
          {...rest}
        />
      )}
    </Field>
  );
}
