import type { ReactNode } from "react";

/** A sentence from the server, in which a command stands between backticks. */
export function Message({ text }: { text: string }): ReactNode {
  return text
    .split(/`([^`\n]+)`/)
    .map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part));
}

/** The commands that such a sentence names. */
export function commandsIn(text: string): string[] {
  return [...new Set(text.match(/`[^`\n]+`/g))].map((quoted) => quoted.slice(1, -1));
}
