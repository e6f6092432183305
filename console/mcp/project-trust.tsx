import { FolderCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Trust } from "../../shared/client/index.ts";
import { mcpDetails, mcpLine } from "../../shared/presentation/mcp-words.ts";
import { MASKED } from "../../shared/schema/mcp-values.ts";
import { client } from "../server/client.ts";
import { useLoaded } from "../server/use-loaded.ts";
import { Banner } from "../ui/banner.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Failure } from "../ui/failure.tsx";
import { attempt } from "../ui/toasts.tsx";
import { Entries, Entry, Topic } from "../ui/topic.tsx";
import { useTask } from "../ui/use-task.ts";
import { type McpTarget, reloadLists } from "./target.ts";

interface TrustProps {
  trust: Trust;
  target: McpTarget;
}

export function ProjectTrust({ trust, target }: TrustProps): ReactNode {
  // What is under review stays as it was opened, so that nothing can be swapped in unseen.
  const [reviewed, setReviewed] = useState<Trust | null>(null);
  const { state, diagnostics } = trust;
  if (state === "trusted") return null;
  if (state === "nothing_to_trust") {
    return diagnostics.length === 0 && <p className="mcp-none">This directory defines none.</p>;
  }
  function close(): void {
    setReviewed(null);
    reloadLists();
  }
  return (
    <>
      <Banner
        tone="warning"
        title={
          state === "changed" ? "These have changed since you trusted them" : "Not trusted yet"
        }
        action={<Button onClick={() => setReviewed(trust)}>Review</Button>}
      >
        See what they run and where they connect, then decide.
      </Banner>
      {reviewed && <Review trust={reviewed} target={target} onClose={close} />}
    </>
  );
}

/** Escapes characters that could hide or reorder the text that is being trusted. */
function escapeControls(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

function Review({ trust, target, onClose }: TrustProps & { onClose(): void }): ReactNode {
  const task = useTask();

  return (
    <Dialog title="Trust this project's servers?" className="mcp-dialog" onClose={onClose}>
      <p className="muted">
        Commands run as you, with no approval, in every session in {trust.directory}. If any of this
        changes, you are asked again.
      </p>
      <ul className="stack bare-list">
        {trust.servers.map(({ name, entry, changed }) => (
          <li key={name} className="mcp-reviewed">
            <p className="entry-name">
              {name}
              {changed && <small>New or changed</small>}
            </p>
            <pre>{[mcpLine(entry), ...mcpDetails(entry)].map(escapeControls).join("\n")}</pre>
          </li>
        ))}
      </ul>
      {JSON.stringify(trust.servers).includes(MASKED) && (
        <p className="muted small">
          {MASKED} stands for what looks like a credential. The file has it in full.
        </p>
      )}
      <Failure of={task} />
      <div className="dialog-buttons">
        <Button onClick={onClose}>Not now</Button>
        <Button
          variant="primary"
          busy={task.busy}
          disabled={!target.changeable}
          onClick={() => task.run(() => client.mcp.trust(target.runner, trust).then(onClose))}
        >
          Trust
        </Button>
      </div>
    </Dialog>
  );
}

export function TrustedDirectories({ target }: { target: McpTarget }): ReactNode {
  const { runner, changeable } = target;
  const trusted = useLoaded(["mcp", "trusted", runner], () => client.mcp.trusted(runner), {
    reloadOnFocus: true,
  });
  if (!trusted.value?.items.length) return <Failure of={trusted} />;
  return (
    <Topic title="Trusted directories">
      <Entries>
        {trusted.value.items.map(({ directory, trusted_at }) => (
          <Entry
            key={directory}
            icon={FolderCheck}
            name={directory}
            details={[
              `Since ${new Date(trusted_at).toLocaleDateString(undefined, { dateStyle: "medium" })}`,
            ]}
          >
            <Button
              variant="quiet"
              disabled={!changeable}
              onClick={() =>
                attempt(() => client.mcp.distrust(runner, directory).then(reloadLists))
              }
            >
              Revoke
            </Button>
          </Entry>
        ))}
      </Entries>
    </Topic>
  );
}
