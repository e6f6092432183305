import { KIB, MAX_AGENT_FRAME_BYTES } from "../../shared/limits.ts";

const NEWLINE = 0x0a;
/** What is kept of a line that is over the limit: enough to find a frame's id and method. */
const KEPT_BYTES = KIB;

export interface FrameLine {
  text: string;
  /** The line was over the limit, and `text` is only its start. */
  cut: boolean;
}

/** Splits an agent's stdout into lines, in bounded memory. */
export class LineReader {
  #parts: Buffer[] = [];
  #bytes = 0;

  *push(chunk: Buffer): Generator<FrameLine> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      yield this.end();
      start = end + 1;
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  /** The line so far. Bytes are decoded only here, so a character split across reads is whole. */
  end(): FrameLine {
    const cut = this.#bytes > MAX_AGENT_FRAME_BYTES;
    const text = Buffer.concat(this.#parts).toString();
    [this.#parts, this.#bytes] = [[], 0];
    return { text, cut };
  }

  #add(part: Buffer): void {
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes > MAX_AGENT_FRAME_BYTES) this.#parts = [Buffer.concat(this.#parts, KEPT_BYTES)];
  }
}
