import "./composer.css";
import {
  ArrowUp,
  CircleOff,
  GitFork,
  ListPlus,
  Paperclip,
  Square,
  TextCursorInput,
  Zap,
} from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { useStore } from "zustand";
import type { WhenBusy } from "../../shared/client/index.ts";
import { AttachButton, DraftFiles } from "../attachments/draft-files.tsx";
import { pastedFiles, useDrop } from "../attachments/transfers.ts";
import { StorageWarning } from "../browser/storage-warning.tsx";
import { ContextChip } from "../context/context-chip.tsx";
import { askToFork } from "../fork/fork.tsx";
import { MentionList, useMentions } from "../mentions/mention-list.tsx";
import { client } from "../server/client.ts";
import { isBusy, isRunning } from "../session/live-session.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { useAgentName } from "../sessions/names.ts";
import { Banner } from "../ui/banner.tsx";
import { Button } from "../ui/button.tsx";
import { useCommands } from "../ui/commands.ts";
import { GrowingText } from "../ui/growing-text.tsx";
import { hasTouchKeyboard, isSendKey, keysLabel, keysOf } from "../ui/keys.ts";
import { attempt } from "../ui/toasts.tsx";
import { CommandList, useCommandSuggestions } from "./command-list.tsx";
import { SessionOptions } from "./session-options.tsx";
import { Usage } from "./usage.tsx";

const INTERRUPT_KEYS = "Mod+Shift+Enter";
const STOP_KEYS = "Mod+Shift+X";

export function Composer(): ReactNode {
  const summary = useSession((view) => view.summary);
  const { state, reason } = summary;
  const busy = useSession(isBusy);
  const fork = (
    <Button variant="primary" icon={GitFork} onClick={() => askToFork(summary)}>
      Continue in a fork
    </Button>
  );
  return (
    <div className="composer column">
      {summary.reason_code === "load_refused" && !busy && (
        <Banner tone="warning" title="The agent cannot take this session up again" action={fork}>
          A fork has the same transcript, and can go on with this agent or another.
        </Banner>
      )}
      {state === "ended" ? (
        <Banner tone="info" icon={CircleOff} title="This session has ended" action={fork}>
          {reason}
        </Banner>
      ) : (
        <MessageBox />
      )}
    </div>
  );
}

function MessageBox(): ReactNode {
  const { session, outbox, uploads } = useScope();
  const text = useStore(outbox.draft, (draft) => draft.text);
  const busy = useSession(isBusy);
  const summary = useSession((view) => view.summary);
  const agent = useAgentName(summary);
  const field = useRef<HTMLTextAreaElement>(null);
  const commands = useCommandSuggestions(text);
  const mentions = useMentions(summary, field, text, (text) => outbox.draft.setState({ text }));
  const attached = useStore(outbox.draft, (draft) => draft.attachments.length > 0);
  const pending = useStore(uploads.pending);
  const dropping = useDrop(uploads);
  const blank = text.trim() === "" && !attached && pending.length === 0;

  function send(whenBusy: WhenBusy): void {
    if (blank) return;
    attempt(() => {
      uploads.requireAllArrived();
      return outbox.sendDraft(whenBusy);
    });
  }

  function onPaste(event: ClipboardEvent): void {
    const files = pastedFiles(event.clipboardData);
    if (files.length === 0) return;
    event.preventDefault();
    attempt(() => uploads.add(files));
  }

  /** Passes the running turn's id where it is known, so that a late press cannot stop the next. */
  function stop(): Promise<unknown> {
    const view = session.view.getState();
    const { running, queued } = view.conversation;
    if (queued[0] && !isRunning(view)) return outbox.withdraw(queued[0].request);
    return client.cancel(session.id, running ?? undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const keys = keysOf(event.nativeEvent);
    const sends = isSendKey(keys);
    if (commands.press(keys) || mentions.press(keys)) event.preventDefault();
    else if (sends || keys === INTERRUPT_KEYS) {
      event.preventDefault();
      send(sends ? "queue" : "interrupt");
    }
  }

  useEffect(() => {
    if (!hasTouchKeyboard()) field.current?.focus();
  }, []);

  useCommands([
    ...(busy ? [{ label: "Stop the turn", icon: Square, keys: STOP_KEYS, run: stop }] : []),
    {
      label: "Write a message",
      icon: TextCursorInput,
      keys: "Mod+I",
      run: () => field.current?.focus(),
    },
  ]);

  const stops = busy && blank;
  return (
    <>
      <div className="message-box">
        <CommandList suggestions={commands} text={text} />
        <MentionList mentions={mentions} />
        {dropping && (
          <p className="drop-hint row">
            <Paperclip /> Drop to attach
          </p>
        )}
        <ContextChip />
        <DraftFiles />
        <GrowingText
          ref={field}
          aria-label="Message"
          placeholder={busy ? "Add a message to the queue" : `Message ${agent}`}
          value={text}
          onChange={({ target }) => outbox.draft.setState({ text: target.value })}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          onSelect={mentions.onSelect}
          {...commands.aria}
          {...mentions.aria}
        />
        <div className="message-box-bar row">
          <AttachButton />
          <SessionOptions crowded={busy && !blank} />
          {busy && !blank && (
            <Button
              variant="quiet"
              icon={Zap}
              title={`Stop the turn and send this (${keysLabel(INTERRUPT_KEYS)})`}
              onMouseDown={keepFocus}
              onClick={() => send("interrupt")}
            >
              Interrupt
            </Button>
          )}
          <Button
            className={stops ? "stop-button" : ""}
            variant={stops ? "outline" : "primary"}
            icon={stops ? Square : busy ? ListPlus : ArrowUp}
            disabled={blank && !busy}
            busy={pending.some(({ failure }) => failure === null)}
            onMouseDown={keepFocus}
            onClick={() => (stops ? attempt(stop) : send("queue"))}
          >
            {stops ? "Stop" : busy ? "Queue" : "Send"}
          </Button>
        </div>
      </div>
      <StorageWarning store={outbox.draft} what="This message" />
      <Usage />
    </>
  );
}

/** Leaves the focus in the text, so that a phone's keyboard stays up. */
function keepFocus(event: { preventDefault(): void }): void {
  event.preventDefault();
}
