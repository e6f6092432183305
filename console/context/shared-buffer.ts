import type { StoreApi } from "zustand";
import type { Context, WorkspaceFile } from "../../shared/client/index.ts";
import { client } from "../app/client.ts";
import { remembered } from "../app/remembered.ts";
import type { LiveSession } from "../session/live-session.ts";
import { reportUnlessOffline } from "../sessions/overview.ts";
import { type BufferState, bufferState, type LocalChanges } from "./buffer-state.ts";

/** The document in the context pane: what the server holds, under what was changed here since. */
export class SharedBuffer {
  readonly changes: StoreApi<LocalChanges>;
  /** The file that the document was opened from, as it was then or when it was last saved. */
  readonly disk: StoreApi<{ file: WorkspaceFile | null }>;
  readonly #session: LiveSession;

  constructor(session: LiveSession) {
    this.#session = session;
    this.changes = remembered<LocalChanges>(`session.${session.id}.document`, {});
    this.disk = remembered<{ file: WorkspaceFile | null }>(`session.${session.id}.file`, {
      file: null,
    });
  }

  /** Replaces the document. Only one that comes `from` a file on the machine can be saved there. */
  open({ path, text }: { path: string; text: string }, from: WorkspaceFile | null): void {
    this.disk.setState({ file: from });
    this.changes.setState({ path, text, selection: null, cursor: null });
  }

  share(): Promise<void> {
    return this.#put(this.state().context, this.changes.getState());
  }

  /** Ends the review of the agent's edits, with this as the text. */
  settle(text: string): Promise<void> {
    const { context, document } = this.state();
    const path = context.document?.path ?? document.path;
    const settled = { path, text, selection: null, cursor: null };
    return this.#put({ ...context, document: settled }, this.changes.getState());
  }

  /** Takes the document away from the agent, and keeps it here. */
  async stopSharing(): Promise<void> {
    const { context, document } = this.state();
    this.changes.setState(document);
    await client.shareContext(this.#session.id, { ...context, document: null });
  }

  /** Calls `send` with the context that should go with a prompt, if any should. */
  async accompany(send: (context: Context | null) => Promise<unknown>): Promise<void> {
    const { context, standing } = this.state();
    const sent = this.changes.getState();
    await send(standing === "changed" ? context : null);
    if (standing === "changed") this.#forget(sent).catch(reportUnlessOffline);
  }

  state(): BufferState {
    return bufferState(this.#session.view.getState().shared, this.changes.getState());
  }

  async #put(context: Context, sent: LocalChanges): Promise<void> {
    await client.shareContext(this.#session.id, context);
    await this.#forget(sent);
  }

  /** Only once the server's copy is back, and only if nothing has been typed meanwhile. */
  async #forget(sent: LocalChanges): Promise<void> {
    await this.#session.refreshContext();
    if (this.changes.getState() === sent) this.changes.setState({}, true);
  }
}
