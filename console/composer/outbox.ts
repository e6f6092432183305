import { createStore, type StoreApi } from "zustand";
import { type EventOf, UnreachableError, type WhenBusy } from "../../shared/client/index.ts";
import { parseTyped, typedText } from "../../shared/slash-command.ts";
import { client } from "../app/client.ts";
import type { SharedBuffer } from "../context/shared-buffer.ts";
import { mentionedFiles, noteFile } from "../mentions/known-files.ts";
import type { LiveSession } from "../session/live-session.ts";
import {
  type Draft,
  draftOf,
  EMPTY_DRAFT,
  fileIds,
  type Message,
  markedSent,
  type Outgoing,
  returnToDraft,
} from "./draft.ts";

/** A prompt from its draft until the transcript has it. It is never lost, and never run twice. */
export class Outbox {
  readonly draft: StoreApi<Draft>;
  readonly sending: StoreApi<Outgoing[]> = createStore<Outgoing[]>(() => []);
  readonly #session: LiveSession;
  readonly #buffer: SharedBuffer;
  /** Sends go one at a time, so that they arrive in the order they were written. */
  #lastSend: Promise<unknown> = Promise.resolve();

  constructor(session: LiveSession, buffer: SharedBuffer) {
    this.#session = session;
    this.#buffer = buffer;
    this.draft = draftOf(session.id);
  }

  /** Returns the function that stops watching. */
  watch(): () => void {
    const rescue = (): void => {
      for (const prompt of this.sending.getState().toReversed()) this.#giveBack(prompt, true);
    };
    this.#forgetAccepted();
    const unsubscribe = this.#session.view.subscribe(() => this.#forgetAccepted());
    window.addEventListener("pagehide", rescue);
    return () => {
      unsubscribe();
      window.removeEventListener("pagehide", rescue);
    };
  }

  sendDraft(whenBusy: WhenBusy): Promise<void> {
    const { text, attachments, unanswered } = this.draft.getState();
    const message = { text: text.trim(), attachments };
    this.draft.setState(EMPTY_DRAFT);
    const earlier = unanswered.find(
      (it) => it.text === message.text && fileIds(it).join() === fileIds(message).join(),
    );
    return this.#send({ ...message, turn_id: earlier?.turn_id ?? crypto.randomUUID() }, whenBusy);
  }

  async sendAgain(request: EventOf<"request">): Promise<void> {
    await this.#send(
      { ...(await this.#messageOf(request)), turn_id: crypto.randomUUID() },
      "queue",
    );
  }

  /** Takes a prompt out of the queue and back into the draft. */
  async withdraw(request: EventOf<"request">): Promise<void> {
    const message = await this.#messageOf(request);
    const { was_queued } = await client.cancel(this.#session.id, request.turn_id);
    if (!was_queued)
      throw new Error("That prompt had already left the queue, so it was not taken back.");
    returnToDraft(this.draft, message);
  }

  /** A prompt as it was written, which may have been on another device. */
  async #messageOf(request: EventOf<"request">): Promise<Message> {
    const whole = await client.whole(this.#session.id, request);
    const { summary, conversation } = this.#session.view.getState();
    const { mentions = [], attachments = [] } = whole;
    for (const path of mentions) noteFile(summary, path);
    const shown = conversation.items.flatMap((it) =>
      it.kind === "prompt" ? fileIds(it.request) : [],
    );
    const shared = attachments.some(({ attachment_id }) => shown.includes(attachment_id));
    return { text: typedText(whole), attachments: shared ? markedSent(attachments) : attachments };
  }

  async #send(prompt: Outgoing, when_busy: WhenBusy): Promise<void> {
    const { id, view } = this.#session;
    const { summary } = view.getState();
    const said = parseTyped(prompt.text, summary.commands);
    const mentions = mentionedFiles(summary, prompt.text);
    const attachments = fileIds(prompt);
    const turn = { ...said, mentions, attachments, turn_id: prompt.turn_id, when_busy };
    const post = (): Promise<unknown> =>
      said.command
        ? client.prompt(id, turn)
        : this.#buffer.accompany((context) => client.prompt(id, { ...turn, context }));
    this.sending.setState((prompts) => [...prompts, prompt], true);
    this.#lastSend = this.#lastSend.then(post, post);
    try {
      await this.#lastSend;
    } catch (error) {
      if (this.#session.hasTurn(prompt.turn_id)) return;
      this.#giveBack(prompt, error instanceof UnreachableError);
      throw error;
    }
  }

  #giveBack(prompt: Outgoing, mayHaveArrived: boolean): void {
    this.sending.setState((prompts) => prompts.filter((other) => other !== prompt), true);
    const { text, attachments = [] } = prompt;
    returnToDraft(this.draft, {
      text,
      attachments: mayHaveArrived ? markedSent(attachments) : attachments,
    });
    if (mayHaveArrived)
      this.draft.setState(({ unanswered }) => ({ unanswered: [...unanswered, prompt] }));
  }

  #forgetAccepted(): void {
    const accepted = ({ turn_id }: Outgoing): boolean => this.#session.hasTurn(turn_id);
    const sending = this.sending.getState();
    if (sending.some(accepted))
      this.sending.setState(
        sending.filter((it) => !accepted(it)),
        true,
      );
    const { text, attachments, unanswered } = this.draft.getState();
    const arrived = unanswered.filter(accepted);
    if (arrived.length === 0) return;
    const gone = arrived.flatMap(fileIds);
    this.draft.setState({
      text: arrived.reduce((left, prompt) => left.replace(prompt.text, ""), text).trimStart(),
      attachments: attachments.filter(({ attachment_id }) => !gone.includes(attachment_id)),
      unanswered: unanswered.filter((it) => !accepted(it)),
    });
  }
}
