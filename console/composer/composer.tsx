import "./composer.css";
import { ArrowUp, CircleOff, ListPlus, Square, TextCursorInput, Zap } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { useStore } from "zustand";
import type { WhenBusy } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import { ContextChip } from "../context/context-chip.tsx";
import { MentionList, useMentions } from "../mentions/mention-list.tsx";
import { useCommands } from "../palette/commands.ts";
import { isBusy, isRunning } from "../session/live-session.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { useAgentName } from "../sessions/names.ts";
import { Banner } from "../ui/banner.tsx";
import { Button } from "../ui/button.tsx";
import { GrowingText } from "../ui/growing-text.tsx";
import { hasTouchKeyboard, keysLabel, keysOf } from "../ui/keys.ts";
import { attempt } from "../ui/toasts.tsx";
import { CommandList, useCommandSuggestions } from "./command-list.tsx";
import { SessionOptions } from "./session-options.tsx";
import { Usage } from "./usage.tsx";

const INTERRUPT_KEYS = "Mod+Shift+Enter";
const STOP_KEYS = "Mod+Shift+X";

export function Composer(): ReactNode {
  const { state, reason } = useSession((view) => view.summary);
  return (
    <div className="composer column">
      {state === "ended" ? (
        <Banner tone="info" icon={CircleOff} title="This session has ended">
          {reason}
        </Banner>
      ) : (
        <MessageBox />
      )}
    </div>
  );
}

function MessageBox(): ReactNode {
  const { session, outbox } = useScope();
  const text = useStore(outbox.draft, (draft) => draft.text);
  const busy = useSession(isBusy);
  const summary = useSession((view) => view.summary);
  const agent = useAgentName(summary);
  const field = useRef<HTMLTextAreaElement>(null);
  const commands = useCommandSuggestions(text);
  const mentions = useMentions(summary, field, text, (text) => outbox.draft.setState({ text }));
  const blank = text.trim() === "";

  function send(whenBusy: WhenBusy): void {
    if (!blank) attempt(() => outbox.sendDraft(whenBusy));
  }

  /** Names the turn on show where it can, so that a late press cannot stop the next one. */
  function stop(): Promise<unknown> {
    const view = session.view.getState();
    const { running, queued } = view.conversation;
    if (queued[0] && !isRunning(view)) return outbox.withdraw(queued[0].request);
    return client.cancel(session.id, running ?? undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const keys = keysOf(event.nativeEvent);
    // A phone has no Shift-Enter, so there Enter makes a new line.
    const sends = keys === "Mod+Enter" || (keys === "Enter" && !hasTouchKeyboard());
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
        <ContextChip />
        <GrowingText
          ref={field}
          aria-label="Message"
          placeholder={busy ? "Add a message to the queue" : `Message ${agent}`}
          value={text}
          onChange={({ target }) => outbox.draft.setState({ text: target.value })}
          onKeyDown={onKeyDown}
          onSelect={mentions.onSelect}
          {...commands.aria}
          {...mentions.aria}
        />
        <div className="message-box-bar">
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
            onMouseDown={keepFocus}
            // The second click of a double click on Send would land on Stop.
            onClick={({ detail }) => (stops ? detail < 2 && attempt(stop) : send("queue"))}
          >
            {stops ? "Stop" : busy ? "Queue" : "Send"}
          </Button>
        </div>
      </div>
      <Usage />
    </>
  );
}

/** Leaves the focus in the text, so that a phone's keyboard stays up. */
function keepFocus(event: { preventDefault(): void }): void {
  event.preventDefault();
}
