import { type KeyboardEvent, memo, type ReactNode, useCallback, useMemo } from "react";
import { useStore } from "zustand";
import { hangingIndent } from "../content/hanging-indent.ts";
import Highlighted from "../content/highlighted.tsx";
import { useFirstLines } from "../content/panel.tsx";
import { type PatchLine, patchLines } from "../content/patch-lines.ts";
import { useScope, useSession } from "../session/session-scope.ts";
import { quoteOf, quotesIn, toggleQuote } from "./quotes.ts";

const SIGNS = { added: "+", removed: "−", same: "", gap: "" };
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** A file's hunks. Choosing a line quotes it in the message, and choosing it again takes that back. */
export function Patch({ path, patch }: { path: string; patch: string }): ReactNode {
  const { draft } = useScope().outbox;
  const ended = useSession((view) => view.summary.state === "ended");
  const [lines, more] = useFirstLines(useMemo(() => patchLines(patch), [patch]));
  // Selected as one string, so that typing around the quotes does not render the patch again.
  const quoted = quotesIn(useStore(draft, ({ text }) => [...quotesIn(text)].join("\n")));
  const toggle = useCallback(
    (quote: string) => {
      if (!ended) draft.setState(({ text }) => ({ text: toggleQuote(text, quote) }));
    },
    [draft, ended],
  );
  const first = lines.find(({ kind }) => kind !== "gap");
  return (
    <>
      <fieldset className="patch" aria-label={`Changes to ${path}`} onKeyDown={moveFocus}>
        {lines.map((line, at) =>
          line.kind === "gap" ? (
            <div key={at} className="patch-gap truncate">
              {line.text}
            </div>
          ) : (
            <Line
              key={at}
              path={path}
              line={line}
              isFirst={line === first}
              isQuoted={quoted.has(quoteOf(path, line))}
              onChoose={toggle}
            />
          ),
        )}
      </fieldset>
      {more}
    </>
  );
}

/** A patch is one stop for Tab, and the arrows move within it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = STEPS[event.key];
  if (step === undefined) return;
  const lines = Array.from(event.currentTarget.querySelectorAll("button"));
  lines[lines.indexOf(event.target as HTMLButtonElement) + step]?.focus();
  event.preventDefault();
}

interface LineProps {
  path: string;
  line: PatchLine;
  isFirst: boolean;
  isQuoted: boolean;
  onChoose(quote: string): void;
}

const Line = memo(({ path, line, isFirst, isQuoted, onChoose }: LineProps): ReactNode => {
  return (
    <button
      type="button"
      className="patch-line"
      data-kind={line.kind}
      tabIndex={isFirst ? 0 : -1}
      aria-pressed={isQuoted}
      onClick={({ currentTarget, detail }) => {
        // Dragging over a line to copy from it ends in a click too.
        const selection = getSelection();
        const isSelecting =
          selection?.type === "Range" && selection.containsNode(currentTarget, true);
        if (detail === 0 || !isSelecting) onChoose(quoteOf(path, line));
      }}
    >
      <span className="patch-number">{line.number}</span>
      <span className="patch-sign">{SIGNS[line.kind]}</span>
      <span className="patch-code" style={hangingIndent(line.text)}>
        <Highlighted code={line.text} language={path.split(".").at(-1) ?? ""} />
        {line.unended && line.kind !== "same" && <small> no newline at end</small>}
      </span>
    </button>
  );
});
