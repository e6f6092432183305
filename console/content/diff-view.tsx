import "./diff-view.css";
import { type ReactNode, useMemo } from "react";
import type { Change } from "./diff.tsx";
import { type DiffLine, diffLines } from "./diff-lines.ts";
import { hangingIndent } from "./hanging-indent.ts";
import Highlighted from "./highlighted.tsx";
import { Panel, PanelText, useFirstLines } from "./panel.tsx";

/** In characters. */
const SIGN_WIDTH = 4;
const ELEMENTS = { added: "ins", removed: "del", same: "span", gap: "span" } as const;

export default function DiffView({ path, before, after }: Change): ReactNode {
  const lines = useMemo(() => diffLines(before, after), [before, after]);
  const [shown, more] = useFirstLines(lines);
  const count = (kind: DiffLine["kind"]): number => lines.filter((it) => it.kind === kind).length;
  const language = path.split(".").at(-1) ?? "";
  return (
    <Panel
      title={path}
      tools={
        <>
          <span className="diff-added">+{count("added")}</span>
          <span className="diff-removed">−{count("removed")}</span>
        </>
      }
    >
      <PanelText wrap>
        {lines.length === 0 && "No changes."}
        {shown.map(({ kind, text }, at) => {
          const Line = ELEMENTS[kind];
          return (
            <Line
              key={at}
              className="diff-line"
              data-kind={kind}
              style={hangingIndent(text, SIGN_WIDTH)}
            >
              <Highlighted code={text} language={language} />
            </Line>
          );
        })}
      </PanelText>
      {more}
    </Panel>
  );
}
