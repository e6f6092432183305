import { fileName } from "../../shared/files.ts";

/** A file that no browser will run: it is never sniffed, and opened by itself it has no origin. */
export function download(
  content: ReadableStream<Uint8Array>,
  file: { name: string; type: string; shown?: boolean },
): Response {
  const name = encodeURIComponent(fileName(file.name)).replace(/['()]/g, escape);
  return new Response(content, {
    headers: {
      "content-type": file.type,
      "content-disposition": `${file.shown ? "inline" : "attachment"}; filename*=UTF-8''${name}`,
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      "cache-control": "no-store",
    },
  });
}
