import { BLOB_PIECE_LENGTH, MAX_FIELD_BYTES, MAX_LIST_ITEMS, PREVIEW_LENGTH } from "../limits.ts";
import type { BlobPiece } from "../link/keeper-link.ts";
import type { BlobRef, EventBody } from "../schema/events.ts";
import { byteLength, exceeds, head, split } from "../text.ts";

/** The session's state is folded from these, so they stay whole. Each has a limit of its own. */
const NEVER_CUT = new Set(["commands", "options", "config", "blobs"]);
/** What any string in a preview keeps, so that ids, kinds and paths survive a spent budget. */
const SHORT_STRING_LENGTH = 256;

/** Replaces each large field of an event with a preview, and returns the pieces of its blobs. */
export function cutLargeFields<Event extends EventBody>(
  event: Event,
): { event: Event; pieces: BlobPiece[] } {
  const previews: Record<string, unknown> = {};
  const blobs: BlobRef[] = [];
  const pieces: BlobPiece[] = [];
  for (const [path, value] of Object.entries(event)) {
    if (value === undefined || NEVER_CUT.has(path)) continue;
    const whole = typeof value === "string" ? value : JSON.stringify(value);
    if (!exceeds(whole, MAX_FIELD_BYTES)) continue;
    const blob_id = crypto.randomUUID();
    let [part, bytes] = [0, 0];
    for (const text of split(whole, BLOB_PIECE_LENGTH)) {
      pieces.push({ type: "blob_piece", blob_id, part: part++, text });
      bytes += byteLength(text);
    }
    previews[path] = preview(value, { left: PREVIEW_LENGTH });
    blobs.push({ path, blob_id, bytes });
  }
  if (blobs.length === 0) return { event, pieces };
  return { event: { ...event, ...previews, blobs: [...(event.blobs ?? []), ...blobs] }, pieces };
}

/** The start of a value, in the same shape. */
function preview(value: unknown, budget: { left: number }): unknown {
  budget.left -= 4;
  if (typeof value === "string") {
    const kept = head(value, Math.max(budget.left + 4, SHORT_STRING_LENGTH));
    budget.left -= kept.length;
    return kept;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (const item of value) {
      if (budget.left <= 0) break;
      items.push(preview(item, budget));
    }
    return items;
  }
  // An object keeps its keys past the budget, because readers rely on them, but not without end.
  const fields: [string, unknown][] = [];
  for (const [key, inner] of Object.entries(value).slice(0, MAX_LIST_ITEMS)) {
    if (budget.left < -PREVIEW_LENGTH) break;
    budget.left -= key.length;
    fields.push([head(key, SHORT_STRING_LENGTH), preview(inner, budget)]);
  }
  return Object.fromEntries(fields);
}

/** A cut field's whole value, from its preview and the text of its blob. */
export function wholeValue(previewed: unknown, blobText: string): unknown {
  return typeof previewed === "string" ? blobText : JSON.parse(blobText);
}

/** An event with its cut fields whole again. `texts` holds one text for each of its blobs. */
export function restoreFields<Event extends EventBody>(event: Event, texts: string[]): Event {
  const { blobs = [], ...fields } = event;
  const whole: Record<string, unknown> = fields;
  for (const [at, { path }] of blobs.entries()) {
    whole[path] = wholeValue(whole[path], texts[at] ?? "");
  }
  return whole as Event;
}
