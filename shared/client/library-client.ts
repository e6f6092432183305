import { MAX_ATTACHMENT_BYTES, MAX_RESTORE_BYTES } from "../limits.ts";
import type { ActivityPage, UsageReport } from "../schema/activity.ts";
import type { Attachment, AttachmentList } from "../schema/attachment.ts";
import type {
  AgentSessionPage,
  AgentSessionQuery,
  ExportFormat,
  ForkSession,
  ImportSession,
  RestoreSession,
  SearchPage,
  Workdirs,
} from "../schema/library.ts";
import type { SessionFilter, Summary } from "../schema/session.ts";
import { requireId, runnerRoute, sessionRoute, type Transport, type Upload } from "./transport.ts";

export interface Paging {
  limit?: number | undefined;
  /** The last page's `next_cursor`. */
  before?: string | undefined;
}

export interface NewFile {
  name: string;
  content: Upload;
  /** A `Blob` says its own. Otherwise the server goes by the name. */
  type?: string | undefined;
}

function attachmentRoute(id: string, attachmentId: string): string {
  return sessionRoute(id, "attachments", requireId(attachmentId, "attachment id"));
}

/** Finding, copying and moving sessions, and their files. It is `client.library`. */
export class LibraryClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** All the words must occur in one title, prompt or answer. */
  search(words: string, query: SessionFilter & Paging = {}): Promise<SearchPage> {
    return this.#transport.json("GET", "/search", { query: { q: words, ...query } });
  }

  /** The directories that have sessions. */
  workdirs(): Promise<Workdirs> {
    return this.#transport.json("GET", "/workdirs");
  }

  async fork(id: string, body: ForkSession = {}): Promise<Summary> {
    return this.#transport.json("POST", sessionRoute(id, "fork"), { body, slow: true });
  }

  /** The conversations that an agent has of its own for a directory. */
  async agentSessions(runnerId: string, query: AgentSessionQuery): Promise<AgentSessionPage> {
    return this.#transport.json("GET", runnerRoute(runnerId, "agent-sessions"), {
      query,
      slow: true,
    });
  }

  /** Resolves once the history is stored, with the agent running. */
  import(body: ImportSession): Promise<Summary> {
    return this.#transport.json("POST", "/sessions/import", { body, slow: true });
  }

  /** Has the session's harness write it a new title. */
  async regenerateTitle(id: string): Promise<Summary> {
    return this.#transport.json("POST", sessionRoute(id, "title"), { slow: true });
  }

  async export(id: string, format: ExportFormat): Promise<ReadableStream<Uint8Array>> {
    return this.#transport.download(sessionRoute(id, "export"), { format });
  }

  /** For a link in a page that is signed in by cookie. It holds no credential. */
  exportUrl(id: string, format: ExportFormat): string {
    return this.#transport.address(sessionRoute(id, "export"), { format });
  }

  /** Makes a session from a ZIP export. */
  restore(content: Upload, query: RestoreSession = {}): Promise<Summary> {
    const upload = {
      content,
      type: "application/zip",
      limit: { what: "An export", bytes: MAX_RESTORE_BYTES },
    };
    return this.#transport.json("POST", "/sessions/restore", { upload, query });
  }

  /** Uploads a file. Name its id in a turn's `attachments`. */
  async attach(id: string, { name, content, type }: NewFile): Promise<Attachment> {
    const own = content instanceof Blob ? content.type : "";
    const upload = {
      content,
      type: type || own || "application/octet-stream",
      limit: { what: "An attachment", bytes: MAX_ATTACHMENT_BYTES },
    };
    return this.#transport.json("POST", sessionRoute(id, "attachments"), {
      upload,
      query: { name },
    });
  }

  async attachments(id: string): Promise<AttachmentList> {
    return this.#transport.json("GET", sessionRoute(id, "attachments"));
  }

  async attachment(id: string, attachmentId: string): Promise<ReadableStream<Uint8Array>> {
    return this.#transport.download(attachmentRoute(id, attachmentId));
  }

  async deleteAttachment(id: string, attachmentId: string): Promise<void> {
    await this.#transport.text("DELETE", attachmentRoute(id, attachmentId));
  }

  activity(query: Paging = {}): Promise<ActivityPage> {
    return this.#transport.json("GET", "/activity", { query: { ...query } });
  }

  usage(query: { days?: number; time_zone?: string } = {}): Promise<UsageReport> {
    return this.#transport.json("GET", "/usage", { query });
  }
}
