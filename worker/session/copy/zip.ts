import { configure } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Deflate, Gzip } from "fflate";
import { fileName } from "../../../shared/files.ts";
import { KIB } from "../../../shared/limits.ts";
import type { Attachment } from "../../../shared/schema/attachment.ts";

/** The layout of a ZIP export. docs/library.md describes it. */

/** The runtime's own takes all that it is given, and so holds a whole file for a slow reader. */
class PacedCompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: string) {
    const packer = new (format === "gzip" ? Gzip : Deflate)({ level: 1 });
    super({
      start(out): void {
        packer.ondata = (packed): void => out.enqueue(packed);
      },
      transform: (chunk) => packer.push(chunk),
      flush: () => packer.push(new Uint8Array(), true),
    });
  }
}

// The runtime has no workers. Nothing is queued across requests.
configure({
  useWebWorkers: false,
  useCompressionStream: true,
  CompressionStream: PacedCompressionStream,
  maxWorkers: 1000,
  // A chunk is unpacked whole, and may grow a thousandfold.
  chunkSize: 32 * KIB,
});

export const MANIFEST = "manifest.json";
export const EVENTS = "events.jsonl";

export function blobPath(id: string): string {
  return `blobs/${id}.txt`;
}

export function attachmentFolder({ attachment_id }: Attachment): string {
  return `attachments/${attachment_id}/`;
}

export function attachmentPath(attachment: Attachment): string {
  return attachmentFolder(attachment) + fileName(attachment.name);
}
