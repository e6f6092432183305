import type { ReactNode } from "react";
import type { Diagnostic } from "../../shared/client/index.ts";
import { Banner } from "../ui/banner.tsx";
import { Message } from "../ui/message.tsx";

/** What is wrong with the person's files. Draws nothing if nothing is. */
export function Diagnostics({ items }: { items: readonly Diagnostic[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <ul className="stack bare-list" aria-label="Problems">
      {items.map(({ file, line, message, severity }, at) => (
        <li key={at}>
          <Banner
            tone={severity === "warning" ? "warning" : "danger"}
            title={line ? `${file}, line\u00a0${line}` : file}
          >
            <Message text={message} />
          </Banner>
        </li>
      ))}
    </ul>
  );
}
