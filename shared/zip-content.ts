import type { FileEntry } from "@zip.js/zip.js";
import { messageOf } from "./errors.ts";

/**
 * A file in a ZIP, unpacked at its reader's pace. If it does not have its stated size and checksum,
 * this throws what `damaged` makes of the reason.
 */
export async function* zipContent(
  entry: FileEntry,
  damaged: (reason: string) => Error,
): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const reader = readable.getReader();
  const failure = entry.getData(writable, { checkSignature: true }).then(
    () => null,
    (error) => damaged(messageOf(error)),
  );
  void failure.then((error) => error && reader.cancel().catch(() => undefined));
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } catch (error) {
    throw (await failure) ?? error;
  } finally {
    await reader.cancel().catch(() => undefined);
  }
  const error = await failure;
  if (error) throw error;
}
