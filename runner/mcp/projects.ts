import { hash } from "node:crypto";
import { join } from "node:path";
import { LonglineError } from "../../shared/errors.ts";
import { isRecord } from "../../shared/json.ts";
import type { NamedEntry, Trust, TrustedDirectories } from "../../shared/schema/mcp.ts";
import { shownEntry } from "../../shared/schema/mcp-values.ts";
import type { Machine } from "../config/machine.ts";
import { mcpFileOf, readMcpFile } from "../config/mcp-file.ts";
import { Problems } from "../system/diagnostics.ts";
import { StoredFile } from "./stored-file.ts";

/** What the person has decided about one directory. It is kept here, out of the project's reach. */
interface Decisions {
  directory: string;
  /** A digest of each server as it was trusted. */
  trusted: { at: string; digests: string[] } | null;
  /** Servers switched on or off on this machine, whatever the file says. */
  switched: { name: string; enabled: boolean }[];
}

/** The parts of a machine that its MCP servers need. */
export type McpMachine = Pick<Machine, "paths" | "roots">;

export interface Project {
  trust: Trust;
  /** Exactly those that `trust` is about: both come from one reading of the file. */
  servers: NamedEntry[];
}

/** Projects' `.mcp.json` files, and which of them are trusted. Directories are real paths. */
export class Projects {
  readonly #file: StoredFile<{ projects: Decisions[] }>;
  readonly #roots: McpMachine["roots"];

  constructor({ paths, roots }: McpMachine) {
    this.#roots = roots;
    this.#file = new StoredFile(join(paths.mcp, "trust.json"), { projects: [] });
  }

  read(directory: string): Project {
    const file = mcpFileOf(directory);
    const { servers, diagnostics } = readMcpFile(file);
    // While the decisions cannot be read, nothing is trusted.
    const problems = new Problems();
    const projects = problems.reading(this.#file.path, () => this.#file.read().projects) ?? [];
    diagnostics.push(...problems.found);
    // A session's worktree follows the repository that it was made from, until it is told otherwise.
    const own = decisionsOn(projects, directory);
    const inherited = decisionsOn(projects, this.#roots.originOf(directory));
    const trusted = own.trusted ?? inherited.trusted;
    const switched = [...own.switched, ...inherited.switched];
    const digest = digestOfAll(servers.map(digestOf));
    const shown = servers.map((server) => ({
      name: server.name,
      entry: shownEntry(server.entry),
      changed: trusted !== null && !trusted.digests.includes(digestOf(server)),
    }));
    const state = servers.length === 0 ? "nothing_to_trust" : stateOf(trusted, digest);
    return {
      trust: { directory, file, state, digest, servers: shown, diagnostics },
      servers: servers.map((server) => ({
        ...server,
        ...switched.find(({ name }) => name === server.name),
      })),
    };
  }

  trusted(): TrustedDirectories["items"] {
    return this.#file
      .read()
      .projects.flatMap(({ directory, trusted }) =>
        trusted ? { directory, trusted_at: trusted.at } : [],
      );
  }

  /** `seen` is the digest of what the person was shown. */
  async trust(directory: string, seen: string): Promise<Trust> {
    const { trust, servers } = this.read(directory);
    if (trust.digest !== seen) {
      const message = `The servers in ${trust.file} are not the ones you were shown. Look at them again.`;
      throw new LonglineError("Conflict", message);
    }
    if (servers.length === 0) return trust;
    const trusted = { at: new Date().toISOString(), digests: servers.map(digestOf) };
    await this.#decide(directory, () => ({ trusted }));
    return this.read(directory).trust;
  }

  /** For a worktree that only follows its repository, it is the repository's trust that goes. */
  revoke(directory: string): Promise<void> {
    const hasOwn = this.trusted().some((it) => it.directory === directory);
    return this.#decide(hasOwn ? directory : this.#roots.originOf(directory), () => ({
      trusted: null,
    }));
  }

  enable(directory: string, name: string, enabled: boolean): Promise<void> {
    return this.#decide(directory, ({ switched }) => ({
      switched: [...switched.filter((it) => it.name !== name), { name, enabled }],
    }));
  }

  async #decide(directory: string, how: (now: Decisions) => Partial<Decisions>): Promise<void> {
    await this.#file.change(({ projects }) => {
      const before = decisionsOn(projects, directory);
      const all = [...projects.filter((it) => it !== before), { ...before, ...how(before) }];
      return { projects: all.filter(({ trusted, switched }) => trusted || switched.length > 0) };
    });
  }
}

function decisionsOn(projects: Decisions[], directory: string): Decisions {
  const known = projects.find((project) => project.directory === directory);
  return known ?? { directory, trusted: null, switched: [] };
}

function stateOf(trusted: Decisions["trusted"], digest: string): Trust["state"] {
  if (trusted === null) return "untrusted";
  return digestOfAll(trusted.digests) === digest ? "trusted" : "changed";
}

/** The order of keys, like the file's layout, makes no difference to what runs. */
function digestOf(value: object): string {
  const text = JSON.stringify(value, (_, inner) =>
    isRecord(inner) ? Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)) : inner,
  );
  return hash("sha256", text);
}

function digestOfAll(digests: string[]): string {
  return digestOf(digests.toSorted());
}
