import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const SELECTION = "color-mix(in srgb, var(--accent) 22%, transparent)";

/** The design tokens are inherited through the shadow root, so this follows the theme. */
const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0" },
  ".cm-line": { padding: "0 16px 0 6px" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", paddingRight: "8px" },
  ".cm-cursor": { borderLeftColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: SELECTION },
});

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.quote, tags.processingInstruction], color: "var(--muted)" },
  { tag: tags.keyword, color: "var(--magenta)" },
  { tag: [tags.string, tags.regexp], color: "var(--green)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--yellow)" },
  { tag: [tags.function(tags.variableName), tags.tagName, tags.link], color: "var(--blue)" },
  { tag: [tags.typeName, tags.propertyName, tags.monospace], color: "var(--cyan)" },
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

/** Tab is left unbound, so that the keyboard can leave the editor. */
export const EDITOR_SETUP: Extension = [
  theme,
  syntaxHighlighting(colours),
  lineNumbers(),
  history(),
  // Drawn, so that the selection stays in sight while the person types their message.
  drawSelection(),
  bracketMatching(),
  placeholder("Write or paste something to work on together."),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Document", tabindex: "0" }),
];
