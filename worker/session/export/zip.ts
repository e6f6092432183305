import { ZipWriter } from "@zip.js/zip.js/lib/zip-core-native.js";
import { EXPORT_VERSION, type Manifest } from "../../../shared/schema/library.ts";
import { VERSION } from "../../../shared/version.ts";
import { byteStream, textStream } from "../../platform/streams.ts";
import { attachmentPath, blobPath, EVENTS, MANIFEST } from "../copy/zip.ts";
import type { History } from "../storage/history.ts";

/** The transcript up to its head as it is now, with the blobs and files that it names. */
export function zipExport(session: History): ReadableStream<Uint8Array> {
  const { readable, writable } = new IdentityTransformStream();
  // The reader must see a failure, not a file that merely ends early.
  writeZip(session, writable).catch((error) => writable.abort(error).catch(() => undefined));
  return readable;
}

async function writeZip(
  { state, transcript, attachments, sentAttachments }: History,
  out: WritableStream,
): Promise<void> {
  const { session_id, harness, workdir, title, head } = state;
  const manifest: Manifest = {
    format: "longline-session",
    version: EXPORT_VERSION,
    longline_version: VERSION,
    exported_at: new Date().toISOString(),
    session: { session_id, harness, workdir, title: title?.text ?? null },
    events: head + 1,
    attachments: attachments
      .all()
      .filter(({ attachment_id }) => sentAttachments.has(attachment_id)),
  };
  const blobs = new Set<string>();
  function* lines(): Generator<string> {
    for (const line of transcript.log.between(-1, head)) {
      const refs = line.includes('"blobs":') ? (JSON.parse(line).blobs ?? []) : [];
      for (const { blob_id } of refs) blobs.add(blob_id);
      yield `${line}\n`;
    }
  }
  // The runtime's compressor takes all that it is given, and so holds a whole file for a slow reader.
  const zip = new ZipWriter(out, { useCompressionStream: false, level: 1 });
  await zip.add(MANIFEST, textStream([JSON.stringify(manifest, null, 2), "\n"]));
  await zip.add(EVENTS, textStream(lines()));
  for (const id of blobs) await zip.add(blobPath(id), textStream(transcript.blobs.pieces(id)));
  for (const attachment of manifest.attachments) {
    // Most are packed already, and trying again is slow.
    const content = byteStream(attachments.content(attachment));
    await zip.add(attachmentPath(attachment), content, { level: 0 });
  }
  await zip.close();
}
