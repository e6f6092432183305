import { useEffect, useMemo, useState } from "react";
import type { Changes } from "../../shared/client/index.ts";
import { messageOf } from "../../shared/errors.ts";
import { usePageVisible } from "../browser/waking.ts";
import { client } from "../server/client.ts";
import { keepLatest } from "../server/latest.ts";
import { stepsDone } from "../session/live-session.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { attempt } from "../ui/toasts.tsx";

/** A run of tool calls costs one look, and not one each. */
const SETTLE_MS = 400;

export interface LiveChanges {
  /** The last that were read. They stay if the machine goes away. */
  changes: Changes | null;
  failure: string | null;
  busy: boolean;
  refresh(): void;
}

/** Read again when there is a reason to, and never on a timer: an idle page wakes nothing. */
export function useChanges(): LiveChanges {
  const { id } = useScope().session;
  const [state, setState] = useState<Omit<LiveChanges, "refresh">>({
    changes: null,
    failure: null,
    busy: true,
  });
  const refresh = useMemo(() => {
    const read = keepLatest(async () => {
      setState((last) => ({ ...last, busy: true }));
      const outcome = await client.workspace.changes(id).then(
        (changes) => ({ changes, failure: null }),
        (error) => ({ failure: messageOf(error) }),
      );
      setState((last) => ({ ...last, ...outcome, busy: false }));
    });
    return () => attempt(read);
  }, [id]);

  const steps = useSession(stepsDone);
  const online = useSession((view) => view.machineOnline);
  const visible = usePageVisible();
  const [stepsAtFirst] = useState(steps);
  useEffect(() => {
    if (!visible) return undefined;
    const timer = setTimeout(refresh, steps === stepsAtFirst ? 0 : SETTLE_MS);
    return () => clearTimeout(timer);
  }, [refresh, visible, steps, stepsAtFirst, online]);
  return { ...state, refresh };
}
