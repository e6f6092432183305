import { Check, CloudOff, Paperclip } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ItemOf } from "../../shared/client/index.ts";
import { shorten } from "../../shared/text.ts";
import { client } from "../app/client.ts";
import { typedText } from "../composer/slash-commands.ts";
import { isRunning } from "../session/live-session.ts";
import { READ_ONLY, useScope, useSession } from "../session/session-scope.ts";
import { useAgentName, useMachineName } from "../sessions/names.ts";
import { Spinner } from "../ui/button.tsx";
import { clockTime } from "../ui/format.ts";
import { attempt } from "../ui/toasts.tsx";

/** A pasted log should not bury the answer to it. */
const SHOWN_LINES = 14;
const SHOWN_LENGTH = 1200;

function startOf(text: string): string {
  const lines = text.split("\n", SHOWN_LINES + 1);
  return shorten(lines.fill("…", SHOWN_LINES).join("\n"), SHOWN_LENGTH);
}

interface BubbleProps {
  text: string;
  /** Drawn dashed: the agent does not have it yet. */
  waiting: boolean;
  children: ReactNode;
}

function Bubble({ text, waiting, children }: BubbleProps): ReactNode {
  return (
    <article className="prompt" data-waiting={waiting} aria-label="Your message">
      <p dir="auto">{text}</p>
      <div className="prompt-status">{children}</div>
    </article>
  );
}

export function SendingPrompt({ text }: { text: string }): ReactNode {
  return (
    <Bubble text={startOf(text)} waiting>
      <span>
        <Spinner /> Sending
      </span>
    </Bubble>
  );
}

export function Prompt({ prompt }: { prompt: ItemOf<"prompt"> }): ReactNode {
  const { session, outbox } = useScope();
  const { request, status, delivered } = prompt;
  const waiting = !delivered && status !== "ended";
  const document = request.context?.document;
  const [whole, setWhole] = useState<string | null>(null);
  const typed = typedText(request);
  const start = startOf(typed);
  const showAll = async (): Promise<void> =>
    setWhole(typedText(await client.whole(session.id, request)));
  return (
    <Bubble text={whole ?? start} waiting={waiting}>
      {whole === null && start !== typed && (
        <button type="button" onClick={() => attempt(showAll)}>
          Show all
        </button>
      )}
      {document && (
        <span>
          <Paperclip /> {document.path}
        </span>
      )}
      {waiting && <Wait prompt={prompt} />}
      {delivered && (
        <span>
          <Check /> Delivered · <time dateTime={request.at}>{clockTime(request.at)}</time>
        </span>
      )}
      {!waiting && !delivered && <span>Not delivered</span>}
      {status === "queued" && !READ_ONLY && (
        <button type="button" onClick={() => attempt(() => outbox.withdraw(request))}>
          Withdraw
        </button>
      )}
    </Bubble>
  );
}

/** What a prompt that the server holds is waiting for. */
function Wait({ prompt }: { prompt: ItemOf<"prompt"> }): ReactNode {
  const summary = useSession((view) => view.summary);
  const online = useSession((view) => view.machineOnline);
  const behindAnother = useSession(
    (view) => isRunning(view) || view.conversation.queued[0] !== prompt,
  );
  const [agent, machine] = [useAgentName(summary), useMachineName(summary)];
  if (!online) {
    return (
      <span data-warning>
        <CloudOff /> Waiting for {machine}. Will send when it reconnects.
      </span>
    );
  }
  if (prompt.status === "queued" && behindAnother) return <span>Queued</span>;
  return (
    <span>
      <Spinner /> {summary.state === "live" ? `Handing to ${agent}` : `Starting ${agent}`}
    </span>
  );
}
