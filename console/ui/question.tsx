import { type ReactNode, useState } from "react";
import { create } from "zustand";
import { MAX_NAME_LENGTH } from "../../shared/limits.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";

interface Question {
  title: string;
  /** The label of the button that goes ahead. */
  verb: string;
  /** What going ahead would do. */
  warning?: string;
  field?: { label: string; value: string };
  /** The label of a second way to go ahead, which loses nothing. */
  gentler?: string;
}

type Asked = Question & { answer(text: string | null): void };

const useAsked = create<{ asked: Asked | null }>(() => ({ asked: null }));

function ask(question: Question): Promise<string | null> {
  return new Promise((resolve) => {
    function answer(text: string | null): void {
      useAsked.setState({ asked: null });
      resolve(text);
    }
    useAsked.setState({ asked: { ...question, answer } });
  });
}

/** Asks before something that cannot be undone. */
export async function askToConfirm(question: Question & { warning: string }): Promise<boolean> {
  return (await ask(question)) !== null;
}

/** Asks which of two ways to go ahead. Null if the person cancels. */
export async function askWhichWay(
  question: Question & { warning: string; gentler: string },
): Promise<"verb" | "gentler" | null> {
  const answer = await ask(question);
  if (answer === null) return null;
  return answer === question.gentler ? "gentler" : "verb";
}

/** Null if the person cancels. */
export function askForName(
  question: Question & Required<Pick<Question, "field">>,
): Promise<string | null> {
  return ask(question);
}

export function Questions(): ReactNode {
  const { asked } = useAsked();
  return asked && <QuestionDialog {...asked} />;
}

function QuestionDialog({ title, verb, warning, field, gentler, answer }: Asked): ReactNode {
  const [text, setText] = useState(field?.value ?? "");
  return (
    <Dialog label={title} onClose={() => answer(null)}>
      <form className="dialog-body stack" action={() => answer(text.trim())}>
        <h2>{title}</h2>
        {warning && <p className="muted">{warning}</p>}
        {field && (
          <input
            className="input"
            aria-label={field.label}
            maxLength={MAX_NAME_LENGTH}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onFocus={({ target }) => target.select()}
          />
        )}
        <div className="dialog-buttons">
          <Button onClick={() => answer(null)}>Cancel</Button>
          {gentler && <Button onClick={() => answer(gentler)}>{gentler}</Button>}
          <Button
            type="submit"
            variant={warning ? "danger" : "primary"}
            disabled={field !== undefined && text.trim() === ""}
          >
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
