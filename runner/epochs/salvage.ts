import { DiskSpool } from "../spool/disk-spool.ts";
import { SessionLink } from "../spool/session-link.ts";
import { stopDescendants } from "../system/descendants.ts";
import { openLink } from "../system/network.ts";
import type { EpochDir, EpochRecord } from "./epoch-dir.ts";

/** Cleans up after a dead keeper: stops its processes, delivers its spool, and reports its exit. */
export class Salvage {
  readonly #dir: EpochDir;
  readonly #record: EpochRecord;
  readonly #heartbeatMs: number;
  #link: SessionLink | null = null;

  constructor(dir: EpochDir, record: EpochRecord, heartbeatMs: number) {
    this.#dir = dir;
    this.#record = record;
    this.#heartbeatMs = heartbeatMs;
  }

  /** Resolves once the session has ended the epoch, however long the server is unreachable. */
  async run(): Promise<void> {
    const { mark, server, token } = this.#record;
    await stopDescendants(mark, this.#dir.notedProcesses());
    const spool = new DiskSpool(this.#dir.spool);
    await new Promise<void>((onFenced) => {
      this.#link = new SessionLink({
        spool,
        dial: (events) => openLink("keeper", server, token, events),
        heartbeatMs: this.#heartbeatMs,
        keeper: null,
        onFenced,
      });
    });
    spool.close();
    this.#dir.remove();
  }

  abandon(): void {
    this.#link?.stop();
  }
}
