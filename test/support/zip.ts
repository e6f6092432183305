import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-native.js";

export const toBytes = (text) => (typeof text === "string" ? new TextEncoder().encode(text) : text);
export const toText = (bytes) => new TextDecoder().decode(bytes);

/** A ZIP of texts or bytes, by name. `optionsOf` gives zip.js's options for one of them. */
export async function zipFiles(files, level = 6, optionsOf = (_name) => ({})) {
  const plain = { useWebWorkers: false, extendedTimestamp: false };
  const zip = new ZipWriter(new Uint8ArrayWriter(), { ...plain, level });
  for (const [name, content] of Object.entries(files))
    await zip.add(name, new Uint8ArrayReader(toBytes(content)), optionsOf(name));
  return zip.close();
}

/** The bytes of each file in a ZIP, by name. */
export async function unzipFiles(bytes) {
  const checks = { useWebWorkers: false, strictness: "strict", checkSignature: true };
  const files = {};
  for (const entry of await new ZipReader(new Uint8ArrayReader(bytes), checks).getEntries())
    files[entry.filename] = await entry.getData(new Uint8ArrayWriter());
  return files;
}
