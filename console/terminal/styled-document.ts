/**
 * xterm.js writes `<style>` elements and `style` attributes, and the content security policy refuses
 * both. It takes a document to make its elements with. This one makes elements that set the same
 * styles through the object model, which the policy allows.
 */
export function styledDocument(): { document: Document; dispose(): void } {
  const sheets: CSSStyleSheet[] = [];

  function standInForStyle(): HTMLElement {
    const sheet = new CSSStyleSheet();
    sheets.push(sheet);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    return Object.defineProperty(document.createElement("template"), "textContent", {
      set: (css: string) => sheet.replaceSync(css),
    });
  }

  function createElement(tag: string): HTMLElement {
    if (tag === "style") return standInForStyle();
    return Object.assign(document.createElement(tag), { setAttribute });
  }

  return {
    document: new Proxy(document, {
      get(target, key): unknown {
        if (key === "createElement") return createElement;
        const value = Reflect.get(target, key);
        return typeof value === "function" ? value.bind(target) : value;
      },
    }),
    dispose(): void {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter(
        (it) => !sheets.includes(it),
      );
    },
  };
}

function setAttribute(this: HTMLElement, name: string, value: string): void {
  if (name === "style") this.style.cssText = value;
  else HTMLElement.prototype.setAttribute.call(this, name, value);
}
