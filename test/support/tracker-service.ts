import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";

const says = (words) => ({ content: [{ type: "text", text: words }] });
const refusal = (error, status = 400) => Response.json({ error }, { status });

/**
 * An MCP server on loopback, and its authorization server. Like a strict real one, it checks PKCE,
 * rotates refresh tokens, and revokes the whole grant if one of them is used twice.
 *
 * `/mcp` and `/sse` take OAuth tokens or `apiKey`, `/moved` redirects to `/mcp`, and `/open` takes anybody.
 */
export class TrackerService {
  origin = null;
  apiKey = `key-${randomUUID()}`;
  lifeSeconds = 3600;
  registers = true;
  /** While set, the token endpoint answers 503. */
  down = false;
  /** The token endpoint waits for this. */
  gate = null;
  refreshes = 0;
  turnedAway = 0;
  readonly requests = [];
  /** Every code and token that it has given out. */
  readonly issued = [];
  readonly clients = new Map();
  readonly #codes = new Map();
  readonly #access = new Set();
  readonly #refresh = new Map();
  readonly #streams = new Map();
  readonly #server = createServer((incoming, outgoing) => {
    this.#serve(incoming, outgoing).catch(() => outgoing.destroy());
  });

  static async start() {
    const service = new TrackerService();
    await once(service.#server.listen(0, "127.0.0.1"), "listening");
    service.origin = `http://127.0.0.1:${service.#server.address().port}`;
    return service;
  }

  entry(path = "/mcp") {
    return { transport: path === "/sse" ? "sse" : "http", url: this.origin + path };
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  expireAccessTokens() {
    this.#access.clear();
  }

  revoke() {
    this.#access.clear();
    this.#refresh.clear();
  }

  /** Does what a person does at a link. Returns the address that their browser is sent to. */
  async follow(link, decision = "allow") {
    const answer = await fetch(`${link}&decision=${decision}`, { redirect: "manual" });
    return answer.headers.get("location");
  }

  async #serve(incoming, outgoing) {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, this.origin);
    const body = method === "POST" ? await text(incoming) : null;
    this.requests.push({ path: url.pathname, authorization: headers.authorization });
    const answer = await this.#route(new Request(url, { method, headers, body }), url);
    outgoing.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
    await pipeline(answer.body ?? [], outgoing);
  }

  async #route(request, { pathname, searchParams }) {
    const { origin } = this;
    switch (pathname) {
      case "/resource-metadata":
        return Response.json({ resource: origin, authorization_servers: [origin] });
      case "/.well-known/oauth-authorization-server":
        return Response.json({
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: this.registers ? `${origin}/register` : undefined,
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
          authorization_response_iss_parameter_supported: true,
        });
      case "/register": {
        const client = { ...(await request.json()), client_id: randomUUID() };
        this.clients.set(client.client_id, client);
        return Response.json(client, { status: 201 });
      }
      case "/authorize":
        return this.#authorize(searchParams);
      case "/token":
        return this.#token(request, new URLSearchParams(await request.text()));
      case "/moved":
        return Response.redirect(`${origin}/mcp`, 307);
      case "/open":
        return this.#tools(request);
      case "/mcp":
        return this.#turnAway(request) ?? this.#tools(request);
      case "/sse":
        return this.#turnAway(request) ?? this.#openStream();
      case "/messages":
        return this.#turnAway(request) ?? this.#answerOnStream(request, searchParams.get("stream"));
      default:
        return new Response(null, { status: pathname === "/favicon.ico" ? 204 : 404 });
    }
  }

  #issue(kind) {
    this.issued.push(`${kind}-${randomUUID()}`);
    return this.issued.at(-1);
  }

  #authorize(query) {
    const asked = Object.fromEntries(query);
    if (!this.clients.get(asked.client_id)?.redirect_uris.includes(asked.redirect_uri)) {
      return refusal("invalid_request");
    }
    if (!asked.decision) {
      const link = (name) => `<a href="?${query}&decision=${name.toLowerCase()}">${name}</a>`;
      const headers = { "content-type": "text/html" };
      return new Response(`${link("Allow")} ${link("Deny")}`, { headers });
    }
    const code = this.#issue("code");
    this.#codes.set(code, asked);
    const outcome = asked.decision === "allow" ? { code } : { error: "access_denied" };
    const back = new URLSearchParams({ ...outcome, state: asked.state, iss: this.origin });
    return Response.redirect(`${asked.redirect_uri}?${back}`, 302);
  }

  async #token(request, form) {
    await this.gate;
    if (this.down) return refusal("temporarily_unavailable", 503);
    const basic = request.headers.get("authorization")?.slice("Basic ".length);
    const [id, secret] = basic ? atob(basic).split(":") : [form.get("client_id")];
    if (!this.clients.has(id) || this.clients.get(id).client_secret !== secret) {
      return refusal("invalid_client", 401);
    }
    if (form.get("resource") !== this.origin) return refusal("invalid_target");
    const valid = form.has("code") ? this.#redeem(form) : this.#rotate(form.get("refresh_token"));
    if (!valid) return refusal("invalid_grant");
    const [access_token, refresh_token] = [this.#issue("access"), this.#issue("refresh")];
    this.#access.add(access_token);
    this.#refresh.set(refresh_token, "unused");
    const expires_in = this.lifeSeconds;
    return Response.json({ access_token, refresh_token, token_type: "Bearer", expires_in });
  }

  #redeem(form) {
    const asked = this.#codes.get(form.get("code"));
    this.#codes.delete(form.get("code"));
    const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
    return asked?.code_challenge === challenge && asked.redirect_uri === form.get("redirect_uri");
  }

  #rotate(token) {
    if (this.#refresh.get(token) === "used") this.revoke();
    if (!this.#refresh.has(token)) return false;
    this.#refresh.set(token, "used");
    this.refreshes += 1;
    return true;
  }

  #turnAway({ headers }) {
    const token = headers.get("authorization")?.slice("Bearer ".length);
    if (token === this.apiKey || this.#access.has(token)) return null;
    this.turnedAway += 1;
    const challenge = `Bearer resource_metadata="${this.origin}/resource-metadata", scope="issues"`;
    return new Response(null, { status: 401, headers: { "www-authenticate": challenge } });
  }

  #tools(request) {
    const build = () => {
      const server = new McpServer({ name: "tracker", version: "3.0.1" });
      server.registerTool("count_issues", { description: "Counts the open issues." }, () =>
        says("There are seven open issues."),
      );
      server.registerTool("whoami", { description: "Says who is calling." }, () =>
        says(`You came with ${request.headers.get("authorization")}.`),
      );
      return server;
    };
    return createMcpHandler(build).fetch(request);
  }

  #openStream() {
    const id = randomUUID();
    const start = (stream) => {
      this.#streams.set(id, stream);
      stream.enqueue(`event: endpoint\ndata: /messages?stream=${id}\n\n`);
    };
    const headers = { "content-type": "text/event-stream" };
    return new Response(new ReadableStream({ start }), { headers });
  }

  async #answerOnStream(request, id) {
    request.headers.set("accept", "application/json, text/event-stream");
    const [message] = /\{.*\}/.exec(await (await this.#tools(request)).text()) ?? [];
    if (message) this.#streams.get(id).enqueue(`event: message\ndata: ${message}\n\n`);
    return new Response(null, { status: 202 });
  }
}
