import { configure } from "@zip.js/zip.js/lib/zip-core-native.js";
import { fileName } from "../../../shared/files.ts";
import { KIB } from "../../../shared/limits.ts";
import type { Attachment } from "../../../shared/schema/attachment.ts";

/** The layout of a ZIP export. docs/library.md describes it. */

// The runtime has no workers. Nothing is queued across requests.
configure({
  useWebWorkers: false,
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
