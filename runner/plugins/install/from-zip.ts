import { constants } from "node:fs";
import { posix } from "node:path";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { messageOf } from "../../../shared/errors.ts";
import { MAX_PATH_LENGTH, MAX_PLUGIN_FILES } from "../../../shared/limits.ts";
import { type Item, LITTER, tooManyFiles } from "./items.ts";

/**
 * Gives `use` what is in a ZIP file. yauzl refuses a name that is absolute or holds `..`, and an
 * entry that unpacks to more than its stated size.
 */
export async function withZipItems<Result>(
  file: string,
  use: (items: Item[]) => Promise<Result>,
): Promise<Result> {
  const zip = await yauzl.openPromise(file, { autoClose: false }).catch((cause) => {
    throw new Error(`It cannot be read as a ZIP file. ${messageOf(cause)}`, { cause });
  });
  try {
    if (zip.entryCount > MAX_PLUGIN_FILES) throw tooManyFiles();
    const items: Item[] = [];
    for await (const entry of zip.eachEntry()) {
      if (!LITTER.test(entry.fileName)) items.push(itemOf(zip, entry));
    }
    return await use(items);
  } finally {
    zip.close();
  }
}

function itemOf(zip: ZipFile, entry: Entry): Item {
  const { fileName, uncompressedSize: size, externalFileAttributes } = entry;
  const path = posix.normalize(fileName).replace(/\/$/, "");
  if (fileName.endsWith("/")) return { path, kind: "folder" };
  if (entry.isEncrypted()) throw new Error(`${path} is encrypted. Use a ZIP with no password.`);
  const mode = externalFileAttributes >>> 16;
  const content = (): AsyncIterable<Uint8Array> => checkedContent(zip, entry);
  if ((mode & constants.S_IFMT) !== constants.S_IFLNK) {
    return { path, kind: "file", size, executable: (mode & 0o111) !== 0, content };
  }
  if (size > MAX_PATH_LENGTH) throw new Error(`${path} is a link whose target is too long.`);
  return { path, kind: "link", target: () => text(content()) };
}

/** yauzl leaves the checksum to its caller. */
async function* checkedContent(zip: ZipFile, entry: Entry): AsyncGenerator<Uint8Array> {
  let sum = 0;
  for await (const chunk of await zip.openReadStreamPromise(entry)) {
    sum = crc32(chunk, sum);
    yield chunk;
  }
  if (sum !== entry.crc32) throw new Error(`${entry.fileName} is damaged in the ZIP file.`);
}
