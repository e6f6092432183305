import type { ExportFormat, ForkSession, RestoreSession } from "../../shared/schema/library.ts";
import type { Summary } from "../../shared/schema/session.ts";
import type { Remote } from "../platform/rpc.ts";
import { textStream } from "../platform/streams.ts";
import type { AttachmentCalls } from "./attachment-calls.ts";
import type { Boundary } from "./copy/copy.ts";
import { type Cut, type ForkPoint, forkLines, forkPoint, receiveFork } from "./copy/fork.ts";
import { Archive } from "./copy/restore.ts";
import { jsonlExport } from "./export/jsonl.ts";
import { markdownExport } from "./export/markdown.ts";
import { zipExport } from "./export/zip.ts";
import { type IndexEntry, indexEntry } from "./index-sync.ts";
import type { SessionSlot } from "./session-slot.ts";
import { summaryOf } from "./summary.ts";

type Sessions = (subject: string, id: string) => Remote<CopyCalls & AttachmentCalls>;

/** The calls by which history leaves a session, or makes a new one. All of it is streamed. */
export class CopyCalls {
  readonly #slot: SessionSlot;
  readonly #sessions: Sessions;

  constructor(slot: SessionSlot, sessions: Sessions) {
    this.#slot = slot;
    this.#sessions = sessions;
  }

  export(format: ExportFormat): { summary: Summary; content: ReadableStream<Uint8Array> } {
    const session = this.#slot.require();
    const texts = format === "md" ? markdownExport : jsonlExport;
    const content = format === "zip" ? zipExport(session) : textStream(texts(session.transcript));
    return { summary: summaryOf(session.state), content };
  }

  forkPoint(wanted: ForkSession): ForkPoint {
    return forkPoint(this.#slot.require(), wanted);
  }

  forkLines(cut: Cut): ReadableStream<Uint8Array> {
    return textStream(forkLines(this.#slot.require(), cut));
  }

  async becomeFork(subject: string, boundary: Boundary, cut: Cut): Promise<IndexEntry> {
    const source = this.#sessions(subject, boundary.source);
    const { state } = await this.#slot.createCopy(subject, async (copy) => {
      await receiveFork(copy, await source.forkLines(cut), async ({ attachment_id }) => {
        return (await source.attachment(attachment_id)).content;
      });
      return boundary;
    });
    return indexEntry(state, false);
  }

  async becomeRestored(
    subject: string,
    session_id: string,
    wanted: RestoreSession,
    upload: ReadableStream<Uint8Array>,
  ): Promise<IndexEntry> {
    const { state } = await this.#slot.createCopy(subject, async (copy) => {
      const archive = await Archive.receive(copy, upload);
      const manifest = await archive.manifest();
      const { session: was } = manifest;
      const placement = await this.#slot
        .operator(subject)
        .placeRestored(subject, session_id, wanted, was);
      await archive.unpack(manifest);
      return {
        session_id,
        ...placement,
        by: "restore",
        source: was.session_id,
        acp_session_ref: null,
      };
    });
    return indexEntry(state, false);
  }

  /** Has a copy that is now in the list send its history for search. */
  announce(): void {
    this.#slot.require().changed();
  }
}
