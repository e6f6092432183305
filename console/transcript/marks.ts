/** Names the ranges for `::highlight()` in transcript.css. */
const HIGHLIGHT = "found";

function patternOf(words: readonly string[]): RegExp {
  const literal = (word: string): string => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(words.map(literal).join("|") || "(?!)", "gi");
}

export function occurrences(text: string, words: readonly string[]): number {
  return text.match(patternOf(words))?.length ?? 0;
}

export function clearMarks(): void {
  CSS.highlights?.delete(HIGHLIGHT);
}

/** Marks the words in an element without touching its nodes, which are React's. */
export function markWords(element: Element, words: readonly string[]): Range[] {
  const pattern = patternOf(words);
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    for (const { index, 0: word } of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      ranges.push(range);
    }
  }
  // Firefox has had highlights only since 140. Before that, the row alone is marked.
  if (CSS.highlights) {
    const highlight = new Highlight();
    for (const range of ranges) highlight.add(range);
    CSS.highlights.set(HIGHLIGHT, highlight);
  }
  return ranges;
}
