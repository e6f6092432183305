import { useEffect, useState } from "react";
import type { SharedDocument, WorkspaceFile } from "../../shared/client/index.ts";
import { messageOf } from "../../shared/errors.ts";
import { usePageVisible } from "../browser/waking.ts";
import { client } from "../server/client.ts";
import { keepLatest } from "../server/latest.ts";
import { stepsDone } from "../session/live-session.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { attempt } from "../ui/toasts.tsx";

const LOOK_EVERY_MS = 5000;
/** Looking stops this long after the person last did anything, so that an idle page wakes nothing. */
const IDLE_MS = 120_000;
const SIGNS_OF_USE = ["focus", "pointermove", "pointerdown", "keydown"] as const;

/** Neither is set until the file has been looked at. */
export interface Disk {
  file?: WorkspaceFile;
  failure?: string;
}

/** What a document's file holds now. Any program may change it, and nothing says when one does. */
export function useDisk(link: SharedDocument["file"]): Disk {
  const { id } = useScope().session;
  const [seen, setSeen] = useState<{ link: typeof link; disk: Disk } | null>(null);
  const steps = useSession(stepsDone);
  const online = useSession((view) => view.machineOnline);
  const visible = usePageVisible();
  const { path, revision } = link ?? {};

  useEffect(() => {
    if (path === undefined || revision === undefined || !visible) return undefined;
    let [wanted, usedAt] = [true, Date.now()];
    const look = keepLatest(async () => {
      const disk = await client.workspace.read(id, path).then(
        (file) => ({ file }),
        (error) => ({ failure: messageOf(error) }),
      );
      if (wanted) setSeen({ link: { path, revision }, disk });
    });
    const isIdle = (): boolean => Date.now() - usedAt > IDLE_MS;
    function noteUse({ type }: Event): void {
      if (type === "focus" || isIdle()) attempt(look);
      usedAt = Date.now();
    }
    attempt(look);
    const timer = setInterval(() => isIdle() || attempt(look), LOOK_EVERY_MS);
    for (const type of SIGNS_OF_USE) window.addEventListener(type, noteUse);
    return () => {
      wanted = false;
      clearInterval(timer);
      for (const type of SIGNS_OF_USE) window.removeEventListener(type, noteUse);
    };
  }, [id, path, revision, visible, steps, online]);

  // What was read before the last save says nothing of the file since.
  return seen && seen.link?.path === path && seen.link?.revision === revision ? seen.disk : {};
}
