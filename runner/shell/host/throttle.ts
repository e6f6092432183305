import { KIB } from "../../../shared/limits.ts";

/** A program that floods is read at most this much between rests, which is about 3 MB a second. */
const BURST_LENGTH = 64 * KIB;
const REST_MS = 20;

interface Source {
  pause(): void;
  resume(): void;
}

/**
 * Returns a function to call with each chunk read. It holds the source back as a slow terminal
 * would, so that a flood takes neither all of a core nor memory. `digested` calls back once all that
 * was read has been dealt with.
 */
export function throttle(
  source: Source,
  digested: (then: () => void) => void = (then) => then(),
): (chunk: string) => void {
  let read = 0;
  return (chunk) => {
    read += chunk.length;
    if (read < BURST_LENGTH) return;
    read = 0;
    source.pause();
    digested(() => setTimeout(() => source.resume(), REST_MS));
  };
}
