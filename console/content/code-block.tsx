import { lazy, type ReactNode } from "react";
import { Boundary } from "../ui/boundary.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { Panel, PanelText } from "./panel.tsx";

const Highlighted = lazy(() => import("./highlighted.tsx"));

interface CodeBlockProps {
  code: string;
  language: string;
  title?: string;
  wrap?: boolean;
}

/** Plain at first, and coloured once the highlighter has loaded. */
export function CodeBlock({ code, language, title, wrap = false }: CodeBlockProps): ReactNode {
  return (
    <Panel
      title={title ?? (language || "text")}
      tools={<CopyButton text={code} label="Copy code" />}
    >
      <PanelText wrap={wrap}>
        <code>
          {language === "" ? (
            code
          ) : (
            <Boundary fallback={code}>
              <Highlighted code={code} language={language} />
            </Boundary>
          )}
        </code>
      </PanelText>
    </Panel>
  );
}
