import { messageOf, parseRefusal } from "../errors.ts";
import { isRecord } from "../json.ts";
import type { Wire, WireEvents } from "../line.ts";

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | null;
  signal: AbortSignal | null;
}

type Incoming = Pick<Response, "ok" | "status" | "arrayBuffer">;

/** How a client reaches the network. The default uses the platform's `fetch` and `WebSocket`. */
export interface Network {
  fetch(url: string, init: Outgoing): Promise<Incoming>;
  openSocket(url: string, token: string | undefined, events: WireEvents): Wire;
}

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:8787`. */
  url: string;
  /** Omit it in a page that is signed in by cookie. */
  token?: string | undefined;
  network?: Network | undefined;
}

/** No Longline server answered. The request may or may not have taken effect. */
export class UnreachableError extends Error {
  override readonly name = "UnreachableError";
}

export const SOCKET_PROTOCOL = "longline.v1";

const platformNetwork: Network = {
  fetch: (url, init) => fetch(url, init),
  openSocket(url, token, events): Wire {
    // A browser cannot set headers on a socket, so the token travels as a subprotocol.
    const bearer = token === undefined ? [] : [`bearer.${encodeURIComponent(token)}`];
    const socket = new WebSocket(url, [SOCKET_PROTOCOL, ...bearer]);
    socket.addEventListener("open", () => events.open());
    socket.addEventListener("message", ({ data }) => events.message(String(data)));
    socket.addEventListener("error", () => events.close());
    socket.addEventListener("close", () => events.close());
    return socket;
  },
};

export interface Call {
  body?: unknown;
  query?: Record<string, string | number | boolean | undefined>;
  /** Whether sending it twice does no more than sending it once. Such a call is tried again. */
  repeatable?: boolean;
  /** Set for a call that waits on an agent, and so has no deadline. */
  slow?: boolean;
}

/** A path from its parts, each of which stays one part whatever it holds. */
export function route(...parts: string[]): string {
  return `/${parts.map(encodeURIComponent).join("/")}`;
}

const RETRY_DELAYS_MS = [200, 800, 2000];
const CALL_DEADLINE_MS = 30_000;

/** Requests and sockets under `/assistant`, with failures turned into typed errors. */
export class Transport {
  readonly url: string;
  readonly #token: string | undefined;
  readonly #network: Network;

  constructor({ url, token, network = platformNetwork }: ClientOptions) {
    this.url = url.replace(/\/+$/, "");
    this.#token = token;
    this.#network = network;
  }

  async json<Answer>(method: string, path: string, call: Call = {}): Promise<Answer> {
    const text = await this.text(method, path, call);
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw new UnreachableError(`${this.url} is not a Longline server.`, { cause });
    }
  }

  async text(method: string, path: string, call: Call = {}): Promise<string> {
    for (const delay of call.repeatable ? RETRY_DELAYS_MS : []) {
      try {
        return await this.#send(method, path, call);
      } catch (error) {
        if (!(error instanceof UnreachableError)) throw error;
        await new Promise((resolve) => setTimeout(resolve, delay));
      }
    }
    return this.#send(method, path, call);
  }

  socket(path: string, query: Call["query"], events: WireEvents): Wire {
    const url = this.#address(path, query).replace(/^http/, "ws");
    return this.#network.openSocket(url, this.#token, events);
  }

  #address(path: string, query: Call["query"] = {}): string {
    const url = new URL(`${this.url}/assistant${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url.href;
  }

  async #send(method: string, path: string, { body, query, slow }: Call): Promise<string> {
    const headers: Record<string, string> = {};
    if (this.#token !== undefined) headers.authorization = `Bearer ${this.#token}`;
    if (body !== undefined) headers["content-type"] = "application/json";
    let response: Incoming;
    let text: string;
    try {
      response = await this.#network.fetch(this.#address(path, query), {
        method,
        headers,
        body: body === undefined ? null : JSON.stringify(body),
        signal: slow ? null : AbortSignal.timeout(CALL_DEADLINE_MS),
      });
      // `text()` would drop a byte order mark that a blob begins with.
      const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });
      text = decoder.decode(await response.arrayBuffer());
    } catch (error) {
      // Node names a network failure by a code. Its message would repeat the whole URL.
      const reason =
        isRecord(error) && typeof error.code === "string" ? error.code : messageOf(error);
      throw new UnreachableError(`Cannot reach ${this.url} (${reason}).`, {
        cause: error,
      });
    }
    if (response.ok) return text;
    throw (
      parseRefusal(text) ??
      new UnreachableError(`${this.url} answered ${response.status}, and not as Longline does.`)
    );
  }
}
