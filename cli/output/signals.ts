/**
 * Resolves when the person or the system asks this process to end. The handlers stay, because
 * `npm start` passes on the same Ctrl-C that the terminal has already delivered.
 */
export function stopRequested(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}
