import { requireAllowed } from "../allowance.ts";
import type { Machine } from "../machine.ts";

type Gate = <Input, Answer>(answer: (input: Input) => Answer) => (input: Input) => Answer;

/** Wraps the answerers that change the machine, which must allow `extensions` at that moment. */
export function extensionsGate(machine: Machine): Gate {
  return (answer) => (input) => {
    // An `allow` that has just been taken out of the file counts.
    machine.settings.refresh();
    requireAllowed(machine, "extensions");
    return answer(input);
  };
}
