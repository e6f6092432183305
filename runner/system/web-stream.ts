import type { Readable } from "node:stream";

/**
 * Replaces `Readable.toWeb`, which on Node 20 reads up to a gigabyte ahead, and throws an
 * uncatchable error if data comes after a cancel.
 */
export function webStreamOf(source: Readable): ReadableStream<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void source.destroy(),
  });
}
