import "./highlighted.css";
import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import { type ReactNode, useMemo } from "react";

/** Longer code stays plain: it is highlighted afresh each time it grows. */
const MAX_HIGHLIGHTED_LENGTH = 30_000;

const lowlight = createLowlight(common);

interface HighlightedProps {
  code: string;
  /** A language's name, or its file extension. */
  language: string;
}

export default function Highlighted({ code, language }: HighlightedProps): ReactNode {
  return useMemo(() => {
    if (code.length > MAX_HIGHLIGHTED_LENGTH || !lowlight.registered(language)) return code;
    return lowlight.highlight(language, code).children.map(draw);
  }, [code, language]);
}

function draw(node: RootContent, at: number): ReactNode {
  if (node.type === "text") return node.value;
  if (node.type !== "element") return null;
  return (
    <span key={at} className={[node.properties.className].flat().join(" ")}>
      {node.children.map(draw)}
    </span>
  );
}
