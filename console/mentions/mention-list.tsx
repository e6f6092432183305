import { type ReactNode, type RefObject, useEffect, useState } from "react";
import type { FileMatch } from "../../shared/client/index.ts";
import { Listbox, type Suggestions } from "../ui/listbox.tsx";
import { Message } from "../ui/message.tsx";
import { FileOption } from "./file-option.tsx";
import { rememberFile, type Workdir } from "./known-files.ts";
import { mentionAt, mentionOf } from "./mention-text.ts";
import { useFileChoice } from "./use-file-choice.ts";
import { useFileMatches } from "./use-file-matches.ts";

export interface Mentions extends Suggestions<FileMatch> {
  failure: string | null;
  /** For the text field, so that the list follows its caret. */
  onSelect(): void;
}

/** The files that match the `@` word at the caret. Escape puts them away until the next `@`. */
export function useMentions(
  { runner, workdir }: Workdir,
  field: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
): Mentions {
  const [caret, setCaret] = useState<number | null>(null);
  const [dismissedAt, setDismissedAt] = useState<number | null>(null);
  const atCaret = caret === null ? null : mentionAt(text, caret);
  if (dismissedAt !== null && dismissedAt !== atCaret?.start) setDismissedAt(null);
  const typed = dismissedAt === null ? atCaret : null;
  const { query, items, failure } = useFileMatches({ runner, workdir }, typed?.query ?? null);
  const onSelect = (): void => setCaret(field.current?.selectionEnd ?? null);

  const suggestions = useFileChoice(typed?.query ?? null, { query, items }, ({ path }) => {
    if (!typed || !field.current) return;
    rememberFile({ runner, workdir }, path);
    const end = text[typed.end] === " " ? typed.end + 1 : typed.end;
    const upToCaret = `${text.slice(0, typed.start)}${mentionOf(path)} `;
    // Set here as well as by React, which would leave the caret at the end.
    field.current.value = upToCaret + text.slice(end);
    field.current.setSelectionRange(upToCaret.length, upToCaret.length);
    setText(field.current.value);
    onSelect();
  });

  // A path that is typed out in full need not be picked.
  useEffect(() => {
    const exact = items.find(({ path }) => path === query);
    if (exact) rememberFile({ runner, workdir }, exact.path);
  }, [runner, workdir, query, items]);

  function press(keys: string | null): boolean {
    if (keys === "Escape" && typed) setDismissedAt(typed.start);
    return suggestions.press(keys);
  }
  return { ...suggestions, press, failure, onSelect };
}

export function MentionList({ mentions }: { mentions: Mentions }): ReactNode {
  if (mentions.failure !== null) {
    return (
      <p className="popup suggestion-list mention-list muted" role="status">
        Files cannot be suggested. <Message text={mentions.failure} />
      </p>
    );
  }
  return (
    <Listbox label="Files" className="popup suggestion-list mention-list" suggestions={mentions}>
      {(match) => <FileOption {...match} />}
    </Listbox>
  );
}
