import "./share.css";
import { Link2Off } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Page } from "../page/page.tsx";
import { useLoaded } from "../server/use-loaded.ts";
import { openScope, SessionScope, useScope, useSession } from "../session/session-scope.ts";
import { titleOf } from "../sessions/names.ts";
import { Transcript } from "../transcript/transcript.tsx";
import { Empty, Loading } from "../ui/empty.tsx";
import { Overlay } from "../ui/overlay.tsx";

/** What a share link opens: one transcript, live, with nothing to press. */
export default function GuestPage({ id }: { id: string }): ReactNode {
  const opened = useLoaded(["session", id], () => openScope(id));
  return (
    <main className="guest">
      {opened.value && (
        <SessionScope value={opened.value}>
          <SharedSession />
        </SessionScope>
      )}
      {!opened.value &&
        (opened.failure === null ? <Loading /> : <LinkUnavailable why={opened.failure} />)}
      <Overlay />
    </main>
  );
}

function SharedSession(): ReactNode {
  const { session } = useScope();
  const summary = useSession((view) => view.summary);
  const lost = useSession((view) => view.lost);
  useEffect(() => session.follow(), [session]);
  if (lost !== null) return <LinkUnavailable why={lost} />;
  return (
    <Page title={titleOf(summary)} subtitle="Shared with you, read-only">
      <Transcript />
    </Page>
  );
}

function LinkUnavailable({ why }: { why: string }): ReactNode {
  return (
    <Page title="Shared session">
      <Empty icon={Link2Off} title="This link does not work">
        <p>{why} Ask whoever sent it for a new one.</p>
      </Empty>
    </Page>
  );
}
