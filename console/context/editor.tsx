import { LanguageDescription } from "@codemirror/language";
import { languages } from "@codemirror/language-data";
import { Annotation, Compartment, type Text, Transaction } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import type { Position, SharedDocument } from "../../shared/client/index.ts";
import { attempt } from "../ui/toasts.tsx";
import { EDITOR_SETUP } from "./editor-setup.ts";

/** Marks a change that came in through the props, and so is not the person's. */
const fromOutside = Annotation.define<true>();
const language = new Compartment();

interface EditorProps {
  document: SharedDocument;
  onChange(changes: Partial<SharedDocument>): void;
}

export function Editor({ document, onChange }: EditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  const report = useEffectEvent((update: ViewUpdate) => {
    if (update.transactions.some((each) => each.annotation(fromOutside))) return;
    if (update.docChanged || update.selectionSet) onChange(changesIn(update));
  });

  useEffect(() => {
    if (!host.current) return undefined;
    // In a document CodeMirror writes a <style>, which the content security policy refuses. In a
    // shadow root it adopts a constructed style sheet.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const extensions = [
      EDITOR_SETUP,
      language.of([]),
      EditorView.updateListener.of((it) => report(it)),
    ];
    const view = new EditorView({ root, parent: root, extensions });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useEffect(() => {
    if (editor.current) show(editor.current, document);
  }, [document]);

  useEffect(() => {
    let wanted = true;
    attempt(async () => {
      const support = await LanguageDescription.matchFilename(languages, document.path)?.load();
      if (wanted) editor.current?.dispatch({ effects: language.reconfigure(support ?? []) });
    });
    return () => {
      wanted = false;
    };
  }, [document.path]);

  return <div ref={host} className="editor" />;
}

function show(view: EditorView, { text, selection, cursor }: SharedDocument): void {
  const next = view.state.toText(text);
  if (next.eq(view.state.doc)) return;
  const offset = (position: Position | null): number => (position ? offsetOf(next, position) : 0);
  view.dispatch({
    changes: { from: 0, to: view.state.doc.length, insert: next },
    selection: {
      anchor: offset(selection?.start ?? cursor),
      head: offset(selection?.end ?? cursor),
    },
    annotations: [fromOutside.of(true), Transaction.addToHistory.of(view.state.doc.length > 0)],
  });
}

function changesIn({ state: { doc, selection }, docChanged }: ViewUpdate): Partial<SharedDocument> {
  const { from, to, head, empty } = selection.main;
  return {
    ...(docChanged && { text: doc.toString() }),
    cursor: positionOf(doc, head),
    selection: empty ? null : { start: positionOf(doc, from), end: positionOf(doc, to) },
  };
}

function positionOf(doc: Text, offset: number): Position {
  const line = doc.lineAt(offset);
  return { line: line.number - 1, column: offset - line.from };
}

function offsetOf(doc: Text, { line, column }: Position): number {
  const { from, to } = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(from + column, to);
}
