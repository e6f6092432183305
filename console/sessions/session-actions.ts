import { CircleOff, Pause, Pencil, Play, RotateCw, Trash2 } from "lucide-react";
import type { Summary } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import type { Action } from "../ui/action.ts";
import { askForName, askToConfirm } from "../ui/question.tsx";
import { deleteSession } from "./delete-session.ts";
import { titleOf } from "./names.ts";

/** What can be done with a session in its present state. */
export function sessionActions(session: Summary): Action[] {
  return [
    { label: "Rename", icon: Pencil, run: () => rename(session) },
    ...lifecycleActions(session),
    { label: "Delete", icon: Trash2, danger: true, run: () => deleteSession(session) },
  ];
}

function lifecycleActions(session: Summary): Action[] {
  const id = session.session_id;
  const ending = { label: "End session", icon: CircleOff, run: () => end(session) };
  switch (session.state) {
    case "live":
      return [
        { label: "Restart agent", icon: RotateCw, run: () => client.reload(id) },
        { label: "Close agent", icon: Pause, run: () => client.close(id) },
        ending,
      ];
    case "dormant":
      return [{ label: "Start agent", icon: Play, run: () => client.resume(id) }, ending];
    case "ended":
      return [];
  }
}

async function rename({ session_id, title: value }: Summary): Promise<void> {
  const field = { label: "Title", value: value ?? "" };
  const title = await askForName({ title: "Rename session", verb: "Rename", field });
  if (title !== null) await client.update(session_id, { title });
}

async function end(session: Summary): Promise<void> {
  const confirmed = await askToConfirm({
    title: "End this session?",
    warning: `“${titleOf(session)}” will stop for good. You can still read it.`,
    verb: "End session",
  });
  if (confirmed) await client.end(session.session_id);
}
