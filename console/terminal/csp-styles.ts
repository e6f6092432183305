/**
 * xterm.js writes `<style>` elements and `style` attributes, and the content security policy refuses
 * both. Here they are turned into the same styles set through the object model, which it allows.
 * Its `documentOverride` option cannot do this, because parts of it use the global document.
 */

// Its cells are spans. Any other caller's `style` attribute would have been refused.
HTMLSpanElement.prototype.setAttribute = function (name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else HTMLElement.prototype.setAttribute.call(this, name, value);
};

/** Runs `open`, during which xterm.js makes all its style elements. Returns their styles' removal. */
export function withAdoptedStyles(open: () => void): () => void {
  const sheets: CSSStyleSheet[] = [];
  const create = document.createElement.bind(document);

  function standInForStyle(): HTMLElement {
    const sheet = new CSSStyleSheet();
    sheets.push(sheet);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    return Object.defineProperty(create("template"), "textContent", {
      set: (css: string) => sheet.replaceSync(css),
    });
  }

  Object.assign(document, {
    createElement: (tag: string) => (tag === "style" ? standInForStyle() : create(tag)),
  });
  try {
    open();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
  return () => {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((it) => !sheets.includes(it));
  };
}
