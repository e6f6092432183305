import { LonglineError } from "../../shared/errors.ts";
import type { Attachment } from "../../shared/schema/attachment.ts";
import { byteStream } from "../platform/streams.ts";
import { type NewAttachment, noSuchAttachment } from "./attachments.ts";
import { requireNotEnded } from "./refusals.ts";
import type { SessionSlot } from "./session-slot.ts";

export interface Download {
  attachment: Attachment;
  content: ReadableStream<Uint8Array>;
}

/** What can be asked of a session about its attachments. */
export class AttachmentCalls {
  readonly #slot: SessionSlot;

  constructor(slot: SessionSlot) {
    this.#slot = slot;
  }

  attachments(): Attachment[] {
    return this.#slot.require().attachments.all();
  }

  attach(wanted: NewAttachment, content: ReadableStream<Uint8Array>): Promise<Attachment> {
    const { state, attachments } = this.#slot.require();
    requireNotEnded(state);
    attachments.dropUnfinished();
    return attachments.add(wanted, content);
  }

  attachment(id: string, { onlyIfSent = false } = {}): Download {
    const { attachments, sentAttachments } = this.#slot.require();
    if (onlyIfSent && !sentAttachments.has(id)) throw noSuchAttachment(id);
    const attachment = attachments.require(id);
    return { attachment, content: byteStream(attachments.content(attachment)) };
  }

  attachmentForKeeper(digest: string, id: string): Download {
    this.#slot.requireKeeper(digest);
    return this.attachment(id, { onlyIfSent: true });
  }

  /** A turn that was accepted must still get its files. */
  detach(id: string): void {
    const { state, transcript, attachments } = this.#slot.require();
    attachments.require(id);
    const needing = [...(state.turn ? [state.turn] : []), ...state.queue].find(({ turn_id }) =>
      transcript.request(turn_id)?.attachments?.some(({ attachment_id }) => attachment_id === id),
    );
    if (needing) {
      const { turn_id } = needing;
      const message = `Turn ${turn_id} needs this attachment. Wait for it, or cancel it.`;
      throw new LonglineError("Busy", message, { turn_id });
    }
    attachments.remove(id);
  }
}
