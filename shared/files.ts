import { head } from "./text.ts";

/** The images that models read and that a browser only ever draws. SVG can run scripts. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** At three bytes a character, it is within the 255 that file systems take. */
const FILE_NAME_LENGTH = 80;
const EXTENSION = /\.\w{1,10}$/;

export function isImage(mediaType: string): boolean {
  return IMAGE_TYPES.includes(mediaType);
}

/** A name for one file on any system, which keeps what it can of `name` and its extension. */
export function fileName(name: string): string {
  const plain = name.replace(/[\p{Cc}\p{Cs}/\\:*?"<>|]/gu, "_").replace(/^[-.\s]+/, "");
  const extension = EXTENSION.exec(plain)?.[0] ?? "";
  const stem = head(plain.replace(EXTENSION, ""), FILE_NAME_LENGTH - extension.length);
  return (stem.trim() || "file") + extension;
}

/** Whether a path is `directory` or inside it, as far as its text tells. No link is followed. */
export function isUnder(directory: string, path: string): boolean {
  const inside = `${path}/`.startsWith(directory.replace(/\/?$/, "/"));
  return inside && !path.split("/").includes("..");
}
