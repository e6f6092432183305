import { LonglineError, messageOf, parseRefusal, tooLarge } from "../errors.ts";
import { isRecord } from "../json.ts";
import type { Wire, WireEvents } from "../reconnecting-socket.ts";

/** A file's content. A stream is sent as it is read, which only Node can do. */
export type Upload = Blob | Uint8Array | ReadableStream<Uint8Array>;

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | Upload | null;
  signal: AbortSignal | null;
}

type Incoming = Pick<Response, "ok" | "status" | "arrayBuffer" | "body">;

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
  /** What the activity log calls this program. The default is `sdk`. */
  name?: string | undefined;
  network?: Network | undefined;
}

/** No Longline server answered. The request may or may not have taken effect. */
export class UnreachableError extends Error {
  override readonly name = "UnreachableError";
}

export const CLIENT_HEADER = "longline-client";
export const SOCKET_PROTOCOL = "longline.v1";

const platformNetwork: Network = {
  fetch: (url, init) => fetch(url, { ...init, duplex: "half" } as RequestInit),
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
  /** Sent in place of a JSON body, with no deadline. */
  upload?: { content: Upload; type: string; limit: { what: string; bytes: number } };
  query?: Record<string, string | number | boolean | undefined> | undefined;
  /** Whether sending it twice does no more than sending it once. Such a call is tried again. */
  repeatable?: boolean;
  /** Set for a call that waits on an agent, and so has no deadline. */
  slow?: boolean;
}

/** A path from its parts, each of which stays one part whatever it holds. */
export function route(...parts: string[]): string {
  // An address drops these, and the request would be aimed at whatever is above.
  const lost = parts.find((part) => /^\.{0,2}$/.test(part));
  if (lost !== undefined) throw new LonglineError("InvalidRequest", `"${lost}" is not a name.`);
  return `/${parts.map(encodeURIComponent).join("/")}`;
}

/** An id as a person may have pasted it. A blank one would name another route. */
export function requireId(id: string, what = "session id"): string {
  const trimmed = id.trim();
  if (trimmed === "") throw new LonglineError("InvalidRequest", `A ${what} cannot be blank.`);
  return trimmed;
}

export function runnerRoute(id: string, ...rest: string[]): string {
  return route("runners", requireId(id, "runner id"), ...rest);
}

export function sessionRoute(id: string, ...rest: string[]): string {
  return route("sessions", requireId(id), ...rest);
}

/** A stream's is not known beforehand. */
function sizeOf(content: Upload): number {
  if (content instanceof Uint8Array) return content.length;
  return content instanceof Blob ? content.size : 0;
}

const RETRY_DELAYS_MS = [200, 800, 2000];
const CALL_DEADLINE_MS = 30_000;

/** Requests and sockets under `/assistant`, with failures turned into typed errors. */
export class Transport {
  readonly url: string;
  readonly #token: string | undefined;
  readonly #name: string;
  readonly #network: Network;

  constructor({ url, token, name = "sdk", network = platformNetwork }: ClientOptions) {
    this.#name = name;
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
    const url = this.address(path, query).replace(/^http/, "ws");
    return this.#network.openSocket(url, this.#token, events);
  }

  address(path: string, query: Call["query"] = {}): string {
    const url = new URL(`${this.url}/assistant${path}`);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    return url.href;
  }

  /** An answer's bytes as they are read, with no deadline. One that is cut short fails. */
  async download(path: string, query?: Call["query"]): Promise<ReadableStream<Uint8Array>> {
    const { body } = await this.#respond("GET", path, { query, slow: true });
    const reader = (body ?? new Blob([]).stream()).getReader();
    return new ReadableStream({
      pull: async (controller) => {
        const { done, value } = await reader.read().catch((cause) => {
          throw new UnreachableError(`The download from ${this.url} was cut short.`, { cause });
        });
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
  }

  async #send(method: string, path: string, call: Call): Promise<string> {
    return this.#textOf(await this.#respond(method, path, call));
  }

  async #respond(method: string, path: string, call: Call): Promise<Incoming> {
    const { body, upload, query, slow } = call;
    // The server would hang up on it, which looks like a lost connection.
    if (upload && sizeOf(upload.content) > upload.limit.bytes)
      throw tooLarge(upload.limit.what, upload.limit.bytes);
    const headers: Record<string, string> = { [CLIENT_HEADER]: encodeURI(this.#name) };
    if (this.#token !== undefined) headers.authorization = `Bearer ${this.#token}`;
    if (body !== undefined || upload) headers["content-type"] = upload?.type ?? "application/json";
    const response = await this.#reaching(() =>
      this.#network.fetch(this.address(path, query), {
        method,
        headers,
        body: upload?.content ?? (body === undefined ? null : JSON.stringify(body)),
        signal: slow || upload ? null : AbortSignal.timeout(CALL_DEADLINE_MS),
      }),
    );
    if (response.ok) return response;
    throw (
      parseRefusal(await this.#textOf(response)) ??
      new UnreachableError(`${this.url} answered ${response.status}, and not as Longline does.`)
    );
  }

  async #textOf(response: Incoming): Promise<string> {
    // `text()` would drop a byte order mark that a blob begins with.
    const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });
    return decoder.decode(await this.#reaching(() => response.arrayBuffer()));
  }

  async #reaching<Value>(step: () => Promise<Value>): Promise<Value> {
    try {
      return await step();
    } catch (cause) {
      // Node names a network failure by a code. Its message would repeat the whole URL.
      const reason =
        isRecord(cause) && typeof cause.code === "string" ? cause.code : messageOf(cause);
      throw new UnreachableError(`Cannot reach ${this.url} (${reason}).`, { cause });
    }
  }
}
