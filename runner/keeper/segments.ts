import {
  closeSync,
  constants,
  fdatasyncSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { MAX_BATCH_BYTES, MIB } from "../../shared/limits.ts";

/** Delivered output leaves the disk in steps of this size. */
const SEGMENT_BYTES = 4 * MIB;
const NEWLINE = 0x0a;

export interface Position {
  segment: number;
  offset: number;
}

export const START: Position = { segment: 0, offset: 0 };

/** Lines in a series of numbered files, appended at one end and dropped from the other. */
export class Segments {
  readonly #folder: string;
  /** Each segment's size, in order. */
  readonly #sizes = new Map<number, number>();
  #last: number;
  #file: number | null = null;

  constructor(folder: string, oldest: Position) {
    this.#folder = folder;
    const numbers = readdirSync(folder)
      .map((name) => Number.parseInt(name, 10))
      .filter(Number.isInteger)
      .sort((a, b) => a - b);
    for (const number of numbers) this.#sizes.set(number, statSync(this.#path(number)).size);
    this.#last = numbers.at(-1) ?? oldest.segment;
    if (numbers.length > 0) this.#dropTornLine();
  }

  /** Appends the whole line, or throws and leaves none of it. */
  append(line: string): void {
    if (this.#size(this.#last) >= SEGMENT_BYTES) {
      this.sync();
      this.close();
      this.#last += 1;
    }
    this.#file ??= openSync(this.#path(this.#last), constants.O_CREAT | constants.O_WRONLY, 0o600);
    const bytes = Buffer.from(`${line}\n`);
    const end = this.#size(this.#last);
    try {
      for (let written = 0; written < bytes.length; ) {
        written += writeSync(this.#file, bytes, written, bytes.length - written, end + written);
      }
    } catch (error) {
      ftruncateSync(this.#file, end);
      throw error;
    }
    this.#sizes.set(this.#last, end + bytes.length);
  }

  sync(): void {
    if (this.#file !== null) fdatasyncSync(this.#file);
  }

  /** Bytes from this position to the end. */
  after({ segment, offset }: Position): number {
    let bytes = -offset;
    for (const [number, size] of this.#sizes) if (number >= segment) bytes += size;
    return Math.max(0, bytes);
  }

  /** Whole lines of one segment: about `target` bytes of them, and at least one if there is any. */
  read(start: Position, target: number): { lines: string[]; from: Position; to: Position } {
    let from = start;
    while (from.offset >= this.#size(from.segment) && from.segment < this.#last) {
      from = { segment: from.segment + 1, offset: 0 };
    }
    let bytes = this.#bytes(from, target);
    let length = bytes.lastIndexOf(NEWLINE) + 1;
    if (length === 0) {
      bytes = this.#bytes(from, MAX_BATCH_BYTES);
      // No entry is that long. It is damage, and is passed on as a line that cannot be read.
      length = bytes.indexOf(NEWLINE) + 1 || bytes.length;
    }
    const to = { segment: from.segment, offset: from.offset + length };
    return { lines: linesOf(bytes.subarray(0, length)), from, to };
  }

  between(from: Position, to: Position): string[] {
    return linesOf(this.#bytes(from, to.offset - from.offset));
  }

  dropBefore({ segment }: Position): void {
    for (const number of this.#sizes.keys()) {
      if (number >= segment) break;
      rmSync(this.#path(number), { force: true });
      this.#sizes.delete(number);
    }
  }

  close(): void {
    if (this.#file !== null) closeSync(this.#file);
    this.#file = null;
  }

  #path(segment: number): string {
    return join(this.#folder, `${segment}.jsonl`);
  }

  #size(segment: number): number {
    return this.#sizes.get(segment) ?? 0;
  }

  #bytes({ segment, offset }: Position, most: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(most, this.#size(segment) - offset)));
    if (bytes.length === 0) return bytes;
    const file = openSync(this.#path(segment), "r");
    try {
      return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset));
    } finally {
      closeSync(file);
    }
  }

  /** A machine that lost power may have written part of a line. It was never sealed, so never sent. */
  #dropTornLine(): void {
    const path = this.#path(this.#last);
    const whole = readFileSync(path).lastIndexOf(NEWLINE) + 1;
    truncateSync(path, whole);
    this.#sizes.set(this.#last, whole);
  }
}

function linesOf(bytes: Buffer): string[] {
  return bytes.toString().split("\n").filter(Boolean);
}
