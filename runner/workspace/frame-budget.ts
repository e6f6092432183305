import { MAX_LIST_BYTES } from "../../shared/limits.ts";

/** As many of the first items as fit one answer. A larger frame would close the runner's socket. */
export function fittingFrame<Item>(items: readonly Item[]): Item[] {
  let bytes = 0;
  const firstOver = items.findIndex((item) => {
    bytes += Buffer.byteLength(JSON.stringify(item)) + 1;
    return bytes > MAX_LIST_BYTES;
  });
  return items.slice(0, firstOver === -1 ? undefined : firstOver);
}
