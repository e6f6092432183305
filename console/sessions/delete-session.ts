import { navigate } from "wouter/use-browser-location";
import type { Summary } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import { HOME, sessionPath } from "../app/paths.ts";
import { askToConfirm } from "../ui/question.tsx";
import { titleOf } from "./names.ts";

export async function deleteSession(session: Summary): Promise<void> {
  const confirmed = await askToConfirm({
    title: "Delete this session?",
    warning: `“${titleOf(session)}” will be stopped and erased. Files that the agent changed stay as they are.`,
    verb: "Delete",
  });
  if (!confirmed) return;
  const isOpen = location.pathname.startsWith(sessionPath(session.session_id));
  if (isOpen) navigate(HOME, { replace: true });
  await client.delete(session.session_id);
}
