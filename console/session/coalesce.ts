/**
 * Keeps a copy of something current. Each call asks for a fresh read; calls made during a read
 * share the one that follows it, so answers never cross and a burst costs two requests.
 */
export function coalesce(read: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let again = false;
  async function readUntilCurrent(): Promise<void> {
    try {
      do {
        again = false;
        await read();
      } while (again);
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    running ??= readUntilCurrent();
    return running;
  };
}
