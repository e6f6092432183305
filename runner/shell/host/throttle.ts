import { KIB } from "../../../shared/limits.ts";

/** The most output that is read between pauses, which comes to about 3 MB a second. */
const BURST_LENGTH = 64 * KIB;
const REST_MS = 20;

interface Source {
  pause(): void;
  resume(): void;
}

/**
 * Returns a function to call with each chunk read. It pauses the source as a slow terminal would,
 * to bound CPU and memory use. `afterProcessing` calls back once all that was read has been
 * handled.
 */
export function throttle(
  source: Source,
  afterProcessing: (then: () => void) => void = (then) => then(),
): (chunk: string) => void {
  let read = 0;
  return (chunk) => {
    read += chunk.length;
    if (read < BURST_LENGTH) return;
    read = 0;
    source.pause();
    afterProcessing(() => setTimeout(() => source.resume(), REST_MS));
  };
}
