import { join } from "node:path";
import { LonglineError } from "../../shared/errors.ts";
import { MAX_MCP_SERVERS } from "../../shared/limits.ts";
import type { McpEntry, NamedEntry } from "../../shared/schema/mcp.ts";
import { refuseCredentials, VARIABLE } from "../../shared/schema/mcp-values.ts";
import type { RunnerPaths } from "../system/data-dir.ts";
import { StoredFile } from "./stored-file.ts";
import { isOwnVariable } from "./variables.ts";

/** The servers that the person has added to this machine. */
export class OwnServers {
  readonly #file: StoredFile<{ servers: NamedEntry[] }>;

  constructor(paths: RunnerPaths) {
    this.#file = new StoredFile(join(paths.mcp, "servers.json"), { servers: [] });
  }

  get path(): string {
    return this.#file.path;
  }

  all(): NamedEntry[] {
    return this.#file.read().servers;
  }

  async add(server: NamedEntry): Promise<void> {
    requireAcceptable(server.entry);
    await this.#file.change(({ servers }) => {
      if (servers.some(({ name }) => name === server.name)) {
        const message = `There is already a server called ${server.name}. Change it, or choose another name.`;
        throw new LonglineError("Conflict", message);
      }
      if (servers.length >= MAX_MCP_SERVERS) {
        throw new LonglineError("TooLarge", `A machine is limited to ${MAX_MCP_SERVERS} servers.`);
      }
      return { servers: [...servers, server] };
    });
  }

  async update(name: string, entry?: McpEntry, enabled?: boolean): Promise<void> {
    if (entry) requireAcceptable(entry);
    await this.#file.change(({ servers }) => ({
      servers: servers.map((old) =>
        old.name === name
          ? { name, entry: entry ?? old.entry, enabled: enabled ?? old.enabled }
          : old,
      ),
    }));
  }

  async remove(name: string): Promise<void> {
    await this.#file.change(({ servers }) => ({
      servers: servers.filter((server) => server.name !== name),
    }));
  }
}

/** For an entry that comes from a caller, whether to be saved or only tested. */
export function requireAcceptable(entry: McpEntry): void {
  refuseCredentials(entry);
  const names = Array.from(JSON.stringify(entry).matchAll(VARIABLE), ([, name = ""]) => name);
  const own = names.find(isOwnVariable);
  if (own === undefined) return;
  throw new LonglineError("InvalidRequest", `${own} is Longline's own, and is never passed on.`);
}
