import type { ITheme } from "@xterm/xterm";

const HUES = ["red", "green", "yellow", "blue", "magenta", "cyan"];

/** The terminal's colours, by the console's own. */
const TOKENS: Record<string, string> = {
  background: "var(--page)",
  foreground: "var(--text)",
  cursor: "var(--accent)",
  cursorAccent: "var(--page)",
  selectionBackground: "light-dark(#0b726833, #4fd1bf47)",
  black: "light-dark(var(--text), var(--line-strong))",
  brightBlack: "var(--muted)",
  white: "light-dark(var(--line-strong), var(--text))",
  brightWhite: "#ffffff",
  ...Object.fromEntries(
    HUES.flatMap((hue) => [
      [hue, `var(--${hue})`],
      [`bright${hue.charAt(0).toUpperCase()}${hue.slice(1)}`, `var(--${hue})`],
    ]),
  ),
};

/** xterm.js needs plain values, so the browser is asked what each token comes to now. */
export function terminalTheme(): ITheme {
  const probe = document.body.appendChild(document.createElement("span"));
  const resolved = Object.entries(TOKENS).map(([name, token]) => {
    probe.style.color = token;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(resolved);
}

/** Calls `listener` when the person or the system switches between light and dark. */
export function onThemeChange(listener: () => void): () => void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const chosen = new MutationObserver(listener);
  system.addEventListener("change", listener);
  chosen.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => {
    system.removeEventListener("change", listener);
    chosen.disconnect();
  };
}
