import type { Terminal } from "@xterm/xterm";

/** xterm.js scrolls for a wheel and not for a finger. The listeners go with the terminal's element. */
export function scrollByTouch(terminal: Terminal): void {
  const { element } = terminal;
  if (!element) return;
  let from = 0;
  element.addEventListener("pointerdown", ({ pointerType, pointerId, clientY }) => {
    if (pointerType !== "touch") return;
    from = clientY;
    // The cell under the finger is replaced as soon as the screen moves.
    element.setPointerCapture(pointerId);
  });
  element.addEventListener("pointermove", ({ pointerType, isPrimary, clientY }) => {
    if (pointerType !== "touch" || !isPrimary) return;
    const lineHeight = element.clientHeight / terminal.rows;
    const lines = Math.trunc((from - clientY) / lineHeight);
    from -= lines * lineHeight;
    terminal.scrollLines(lines);
  });
}
