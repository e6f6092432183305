import {
  closeSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { BATCH_TARGET_BYTES } from "../../shared/limits.ts";
import type { SpoolEntry } from "../../shared/schema/keeper-link.ts";
import { PRIVATE_DIR } from "../system/files.ts";
import { type Position, Segments, START } from "./segments.ts";
import type { Batch, Spool } from "./spool.ts";

/** The latest batch: its number, and the stretch of the segments that it holds. */
interface Seal {
  seq: number;
  from: Position;
  to: Position;
}

/** The seal is overwritten in place within one disk sector: atomic, and it needs no free space. */
const SEAL_BYTES = 256;

function sealText(seal: Seal): string {
  return JSON.stringify(seal).padEnd(SEAL_BYTES);
}

export function createSpool(folder: string): void {
  mkdirSync(folder, PRIVATE_DIR);
  writeFileSync(join(folder, "seal"), sealText({ seq: 0, from: START, to: START }), {
    flush: true,
  });
}

/** A spool in a folder. What the disk refuses waits in memory, and the keeper stops reading its agent. */
export class DiskSpool implements Spool {
  readonly #segments: Segments;
  readonly #sealFile: number;
  #seal: Seal;
  #sealed: Batch | null;
  #unwritten: string[] = [];
  /** How many of the unwritten lines the sealed batch holds. */
  #sealedInMemory = 0;
  #diskError: unknown = null;

  constructor(folder: string) {
    this.#sealFile = openSync(join(folder, "seal"), "r+");
    this.#seal = JSON.parse(readFileSync(this.#sealFile, "utf8"));
    const { seq, from, to } = this.#seal;
    this.#segments = new Segments(folder, from);
    // Whether the last batch was acknowledged is not recorded. Sending it again does no harm.
    this.#sealed = seq === 0 ? null : { seq, lines: this.#segments.between(from, to) };
  }

  get sealed(): Batch | null {
    return this.#sealed;
  }

  get backlog(): number {
    const waiting = this.#unwritten.slice(this.#sealedInMemory);
    return waiting.reduce((sum, line) => sum + line.length, this.#segments.after(this.#seal.to));
  }

  /** Why entries are waiting in memory; null if none is. */
  get diskError(): unknown {
    return this.#unwritten.length > 0 ? this.#diskError : null;
  }

  append(entry: SpoolEntry): void {
    this.#unwritten.push(JSON.stringify(entry));
    this.flush();
  }

  /** Writes what is waiting in memory, if the disk will now take it. */
  flush(): void {
    // Were later entries on disk and this batch lost with the process, the gap would go unseen.
    if (this.#sealedInMemory > 0) return;
    try {
      for (let [line] = this.#unwritten; line !== undefined; [line] = this.#unwritten) {
        this.#segments.append(line);
        this.#unwritten.shift();
      }
    } catch (error) {
      this.#diskError = error;
    }
  }

  seal(): Batch {
    const { lines, from, to } = this.#segments.read(this.#seal.to, BATCH_TARGET_BYTES);
    const seal = { seq: this.#seal.seq + 1, from, to };
    this.#segments.sync();
    writeSync(this.#sealFile, sealText(seal), 0);
    fdatasyncSync(this.#sealFile);
    this.#seal = seal;
    this.#segments.dropBefore(from);
    // With the disk full and drained, output goes straight from memory, so the turn can go on.
    const inMemory = lines.length === 0 ? firstBatch(this.#unwritten) : [];
    this.#sealedInMemory = inMemory.length;
    this.#sealed = { seq: seal.seq, lines: [...lines, ...inMemory] };
    return this.#sealed;
  }

  acknowledge(): void {
    this.#unwritten.splice(0, this.#sealedInMemory);
    this.#sealedInMemory = 0;
    this.#sealed = null;
    this.flush();
  }

  close(): void {
    closeSync(this.#sealFile);
    this.#segments.close();
  }
}

function firstBatch(lines: string[]): string[] {
  let bytes = 0;
  const over = lines.findIndex((line) => {
    bytes += Buffer.byteLength(line);
    return bytes > BATCH_TARGET_BYTES;
  });
  return lines.slice(0, over < 0 ? lines.length : Math.max(over, 1));
}
