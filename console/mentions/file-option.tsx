import "./mentions.css";
import { File } from "lucide-react";
import type { ReactNode } from "react";
import type { FileMatch } from "../../shared/client/index.ts";

/** A suggested file: its name, then its directory, with the letters that matched marked. */
export function FileOption({ path, positions }: FileMatch): ReactNode {
  const matched = new Set(positions);
  const nameAt = path.lastIndexOf("/") + 1;
  const marked = (from: number, to: number): ReactNode[] =>
    Array.from(path.slice(from, to).matchAll(/\P{M}\p{M}*/gu), ({ 0: letter, index }) =>
      matched.has(from + index) ? <mark key={index}>{letter}</mark> : letter,
    );
  return (
    <>
      <File />
      <span className="file-option truncate">
        {marked(nameAt, path.length)}{" "}
        {nameAt > 0 && <span className="muted small">{marked(0, nameAt - 1)}</span>}
      </span>
    </>
  );
}
