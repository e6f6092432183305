import { cutDepth, isRecord, isTooDeep, parseJson } from "../../shared/json.ts";
import { MAX_JSON_DEPTH, MAX_TEXT_LENGTH } from "../../shared/limits.ts";

/** Leaves room for the event that a frame's values are put into. */
const FRAME_DEPTH = MAX_JSON_DEPTH - 4;
const HOLE = "\0";
/** Making a mould costs more than a parse, and some agent's frames may never be alike. */
const PARSES_PER_MOULD = 32;

/** A frame of streamed text with the text taken out: its JSON on either side, and its value. */
interface Mould {
  before: string;
  after: string;
  fill(text: string): unknown;
}

/**
 * Parses an agent's lines. It streams text as frames that differ in nothing else, so of a line that
 * is like an earlier one only the text is parsed, in a quarter of the time.
 */
export class FrameParser {
  #mould: Mould | null = null;
  #parses = 0;

  /** The line's value, cut where it is nested too deep. Undefined if it is not JSON. */
  parse(line: string): unknown {
    const text = this.#mould && textIn(line, this.#mould);
    if (typeof text === "string") return this.#mould?.fill(text);
    const frame = parseJson(line);
    if (isTooDeep(frame, FRAME_DEPTH)) return cutDepth(frame, FRAME_DEPTH);
    const due = this.#parses++ % PARSES_PER_MOULD === 0;
    // A mould keeps its frame in memory.
    if (due && line.length <= MAX_TEXT_LENGTH) this.#mould = mouldOf(frame) ?? this.#mould;
    return frame;
  }
}

function textIn(line: string, { before, after }: Mould): unknown {
  const fits = line.startsWith(before) && line.endsWith(after);
  return fits ? parseJson(line.slice(before.length, -after.length)) : undefined;
}

function mouldOf(frame: unknown): Mould | null {
  if (!isRecord(frame)) return null;
  const { params } = frame;
  if (!isRecord(params)) return null;
  const { update } = params;
  if (!isRecord(update)) return null;
  const { content } = update;
  if (!isRecord(content) || content.type !== "text") return null;
  const fill = (text: string): unknown => ({
    ...frame,
    params: { ...params, update: { ...update, content: { ...content, text } } },
  });
  const [before, after, more] = JSON.stringify(fill(HOLE)).split(JSON.stringify(HOLE));
  return before && after && more === undefined ? { before, after, fill } : null;
}
