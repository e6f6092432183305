import type {
  Changes,
  DiffQuery,
  FileDiff,
  FileMatches,
  SavedFile,
  SaveFile,
  WorkspaceFile,
} from "../schema/workspace.ts";
import type { WorktreeList, WorktreeStatus } from "../schema/worktree.ts";
import { runnerRoute, sessionRoute, type Transport } from "./transport.ts";

export interface FileSearch {
  /** By default, the runner's first root. */
  workdir?: string;
  query?: string;
  limit?: number;
}

/** A `ChangedFile` is one. */
type FileToCompare = Omit<DiffQuery, "previous_path"> & {
  previous_path?: string | null | undefined;
};

/** The files that sessions work on. Each call is answered by the machine, so it must be online. */
export class WorkspaceClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The git status of a session's working directory. */
  async changes(sessionId: string): Promise<Changes> {
    return this.#transport.json("GET", sessionRoute(sessionId, "changes"));
  }

  /** How one of those files differs from the last commit. */
  async diff(sessionId: string, { path, previous_path, status }: FileToCompare): Promise<FileDiff> {
    const query: DiffQuery = { path, previous_path: previous_path ?? undefined, status };
    return this.#transport.json("GET", sessionRoute(sessionId, "diff"), { query });
  }

  /** The files whose paths are most like `query`. It needs no session. */
  async suggest(runnerId: string, search: FileSearch = {}): Promise<FileMatches> {
    const query = { ...search };
    return this.#transport.json("GET", runnerRoute(runnerId, "files"), { query });
  }

  async read(sessionId: string, path: string): Promise<WorkspaceFile> {
    return this.#transport.json("GET", sessionRoute(sessionId, "file"), { query: { path } });
  }

  /** A `Conflict`, with the present `revision` in its details, if the file has changed on disk. */
  async save(sessionId: string, { path, text, revision }: SaveFile): Promise<SavedFile> {
    const body = { path, text, revision };
    const file = sessionRoute(sessionId, "file");
    return this.#transport.json("PUT", file, { body, repeatable: true });
  }

  /** A session's worktree, and what removing it would lose. This one also answers offline. */
  async worktree(sessionId: string): Promise<WorktreeStatus> {
    return this.#transport.json("GET", sessionRoute(sessionId, "worktree"));
  }

  /** Every worktree on a machine, those kept from deleted sessions included. */
  async worktrees(runnerId: string): Promise<WorktreeList> {
    return this.#transport.json("GET", runnerRoute(runnerId, "worktrees"));
  }

  /** Removes one that no session works in, and its branch. Unsaved work needs `discard`. */
  async removeWorktree(
    runnerId: string,
    id: string,
    query: { discard?: boolean } = {},
  ): Promise<void> {
    const path = runnerRoute(runnerId, "worktrees", id);
    await this.#transport.text("DELETE", path, { query, slow: true });
  }
}
