import { formatBytes, MAX_AGENT_FRAME_BYTES, MIB } from "../../shared/limits.ts";

const [NEWLINE, QUOTE, BACKSLASH, LETTER_U] = [0x0a, 0x22, 0x5c, 0x75];
/** What an oversized frame keeps of each of its strings. */
const KEPT_STRING_BYTES = MIB;

export const FRAME_LIMIT: string = formatBytes(MAX_AGENT_FRAME_BYTES);

export interface FrameLine {
  text: string;
  /** `strings`: still the same JSON, with its long strings cut. `all`: only its start is left. */
  cut: "strings" | "all" | null;
}

/** Splits an agent's stdout into lines, in bounded memory. */
export class LineReader {
  #parts: Buffer[] = [];
  #bytes = 0;
  #truncator: StringTruncator | null = null;

  *push(chunk: Buffer): Generator<FrameLine> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      // Most lines lie within one read. They need no copying, and are decoded together.
      if (this.#bytes === 0 && end - start <= MAX_AGENT_FRAME_BYTES) {
        end = chunk.lastIndexOf(NEWLINE, start + MAX_AGENT_FRAME_BYTES);
        for (const text of chunk.toString("utf8", start, end).split("\n"))
          yield { text, cut: null };
      } else {
        this.#add(chunk.subarray(start, end));
        yield this.end();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  /** The line so far. Bytes are decoded only here, so a character split across reads is whole. */
  end(): FrameLine {
    const line = this.#truncator?.end() ?? {
      text: Buffer.concat(this.#parts).toString(),
      cut: null,
    };
    [this.#parts, this.#bytes, this.#truncator] = [[], 0, null];
    return line;
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes <= MAX_AGENT_FRAME_BYTES) return;
    this.#truncator ??= new StringTruncator();
    for (const each of this.#parts.splice(0)) this.#truncator.push(each);
  }
}

/** Copies JSON while cutting its long strings, so that an oversized frame keeps its ids and status. */
class StringTruncator {
  readonly #out = Buffer.allocUnsafeSlow(MAX_AGENT_FRAME_BYTES);
  #length = 0;
  #inString = false;
  #stringBytes = 0;
  #dropped = 0;
  /** Bytes still to come of an escape; -1 just after its backslash. */
  #escape = 0;

  push(part: Buffer): void {
    for (const byte of part) {
      if (this.#inString) this.#inside(byte);
      else {
        this.#keep(byte);
        [this.#inString, this.#stringBytes, this.#dropped] = [byte === QUOTE, 0, 0];
      }
    }
  }

  end(): FrameLine {
    const overflowed = this.#length >= this.#out.length;
    const text = this.#out.toString("utf8", 0, overflowed ? KEPT_STRING_BYTES : this.#length);
    return { text, cut: overflowed ? "all" : "strings" };
  }

  #inside(byte: number): void {
    const escaped = this.#escape !== 0;
    if (byte === QUOTE && !escaped) {
      if (this.#dropped > 0) this.#label();
      this.#keep(byte);
      this.#inString = false;
      return;
    }
    if (this.#escape < 0) this.#escape = byte === LETTER_U ? 4 : 0;
    else if (escaped) this.#escape -= 1;
    else if (byte === BACKSLASH) this.#escape = -1;
    const startsCharacter = !escaped && (byte & 0xc0) !== 0x80;
    const cutHere = startsCharacter && this.#stringBytes >= KEPT_STRING_BYTES;
    this.#stringBytes += 1;
    if (this.#dropped > 0 || cutHere) this.#dropped += 1;
    else this.#keep(byte);
  }

  #label(): void {
    const label = `\\n[cut: ${formatBytes(this.#dropped)} more, past the limit of ${FRAME_LIMIT} for one frame]`;
    for (const byte of Buffer.from(label)) this.#keep(byte);
  }

  #keep(byte: number): void {
    if (this.#length < this.#out.length) this.#out[this.#length++] = byte;
  }
}
