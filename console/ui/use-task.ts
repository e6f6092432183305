import { type SyntheticEvent, useState } from "react";
import { messageOf } from "../../shared/errors.ts";

export interface Task {
  busy: boolean;
  /** Why the last run failed. */
  failure: string | null;
  run(work: () => Promise<unknown>): void;
  /** A form's `onSubmit`, which runs the work in place of leaving the page. */
  submitting(work: () => Promise<unknown>): (event: SyntheticEvent) => void;
}

/** Work that a control starts, and whose progress and failure it shows in place. */
export function useTask(): Task {
  const [state, setState] = useState<Pick<Task, "busy" | "failure">>({
    busy: false,
    failure: null,
  });
  function run(work: () => Promise<unknown>): void {
    setState({ busy: true, failure: null });
    work().then(
      () => setState({ busy: false, failure: null }),
      (error) => setState({ busy: false, failure: messageOf(error) }),
    );
  }
  const submitting: Task["submitting"] = (work) => (event) => {
    event.preventDefault();
    run(work);
  };
  return { ...state, run, submitting };
}
