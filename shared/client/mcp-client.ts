import { LonglineError } from "../errors.ts";
import type {
  McpAuth,
  McpEntryInput,
  McpServerInfo,
  McpServerList,
  McpSignedIn,
  McpSignInLink,
  McpTestResult,
  Trust,
  TrustedDirectories,
} from "../schema/mcp.ts";
import { refuseCredentials, SIGN_IN_RETURN_PATH } from "../schema/mcp-values.ts";
import { runnerRoute, type Transport } from "./transport.ts";

/** With a directory, that project's servers are in view too. */
export type McpPlace = { directory?: string | undefined };

export interface McpChange {
  /** Replaces the whole entry. */
  entry?: McpEntryInput;
  enabled?: boolean;
}

function serverRoute(runner: string, ...rest: string[]): string {
  return runnerRoute(runner, "mcp-servers", ...rest);
}

/** A machine's MCP servers, signing in to them, and trusting a project's. */
export class McpClient {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async list(runner: string, query: McpPlace = {}): Promise<McpServerList> {
    return this.#transport.json("GET", serverRoute(runner), { query, repeatable: true });
  }

  async get(runner: string, name: string, query: McpPlace = {}): Promise<McpServerInfo> {
    return this.#transport.json("GET", serverRoute(runner, name), { query, repeatable: true });
  }

  async add(
    runner: string,
    body: { name: string; entry: McpEntryInput; enabled?: boolean },
  ): Promise<McpServerInfo> {
    refuseCredentials(body.entry);
    return this.#transport.json("POST", serverRoute(runner), { body });
  }

  async update(
    runner: string,
    name: string,
    body: McpChange,
    query: McpPlace = {},
  ): Promise<McpServerInfo> {
    if (body.entry) refuseCredentials(body.entry);
    const call = { body, query, repeatable: true };
    return this.#transport.json("PATCH", serverRoute(runner, name), call);
  }

  async remove(runner: string, name: string, query: McpPlace = {}): Promise<void> {
    await this.#transport.text("DELETE", serverRoute(runner, name), { query });
  }

  /** Connects to it, lists its tools, and verifies its `auth`. */
  async test(runner: string, name: string, query: McpPlace = {}): Promise<McpTestResult> {
    return this.#transport.json("POST", serverRoute(runner, name, "test"), { query, slow: true });
  }

  /** The same for an entry that is not saved. With the `name` of one at that URL, its sign-in is used. */
  async testEntry(
    runner: string,
    entry: McpEntryInput,
    { name, ...query }: McpPlace & { name?: string | undefined } = {},
  ): Promise<McpTestResult> {
    refuseCredentials(entry);
    const call = { body: { entry, name }, query, slow: true };
    return this.#transport.json("POST", runnerRoute(runner, "mcp-test"), call);
  }

  /** A link to open on any device. By default it ends at this server, which completes it. */
  async beginSignIn(
    runner: string,
    name: string,
    { redirect_uri, ...query }: McpPlace & { redirect_uri?: string | undefined } = {},
  ): Promise<McpSignInLink> {
    const body = { redirect_uri: redirect_uri ?? this.#transport.url + SIGN_IN_RETURN_PATH };
    const path = serverRoute(runner, name, "oauth", "begin");
    return this.#transport.json("POST", path, { body, query, slow: true });
  }

  /** Takes the address at which the link ended. It needs no token. */
  async completeSignIn(address: string): Promise<McpSignedIn> {
    const query = new URLSearchParams(address.trim().replace(/^[^?]*\?|#.*$/g, ""));
    if (!query.get("state")) {
      const message = "That is not where the sign-in ended. Its address has `state=` in it.";
      throw new LonglineError("InvalidRequest", message);
    }
    const body = Object.fromEntries([...query].filter(([, value]) => value !== ""));
    return this.#transport.json("POST", "/mcp-oauth/complete", { body, slow: true });
  }

  async cancelSignIn(runner: string, name: string, query: McpPlace = {}): Promise<McpAuth> {
    const path = serverRoute(runner, name, "oauth", "cancel");
    return this.#transport.json("POST", path, { query, repeatable: true });
  }

  /** Makes the machine forget its tokens. */
  async resetSignIn(runner: string, name: string, query: McpPlace = {}): Promise<McpAuth> {
    const path = serverRoute(runner, name, "oauth", "reset");
    return this.#transport.json("POST", path, { query, repeatable: true });
  }

  /** What there is to trust in a directory. Show it to the person, then pass it to `trust`. */
  async review(runner: string, directory: string): Promise<Trust> {
    const call = { query: { directory }, repeatable: true };
    return this.#transport.json("GET", runnerRoute(runner, "trust"), call);
  }

  async trust(
    runner: string,
    { directory, digest }: Pick<Trust, "directory" | "digest">,
  ): Promise<Trust> {
    const call = { body: { directory, digest }, repeatable: true };
    return this.#transport.json("PUT", runnerRoute(runner, "trust"), call);
  }

  async distrust(runner: string, directory: string): Promise<void> {
    const call = { query: { directory }, repeatable: true };
    await this.#transport.text("DELETE", runnerRoute(runner, "trust"), call);
  }

  async trusted(runner: string): Promise<TrustedDirectories> {
    const path = runnerRoute(runner, "trusted-directories");
    return this.#transport.json("GET", path, { repeatable: true });
  }
}
