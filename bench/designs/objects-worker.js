// Three Durable Objects. Each takes batches of events on a socket, and acknowledges each batch.
import { DurableObject } from "cloudflare:workers";
import { Lifecycle } from "agents/lifecycle";
import { Streams, sseResponse } from "agents/streams";

const STREAM = "transcript";

/** Stores nothing: the most that the runtime can do. */
export class Relay extends DurableObject {
  fetch(request) {
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server, [request.url.endsWith("?bridge") ? "bridge" : "subscriber"]);
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(bridge, batch) {
    for (const subscriber of this.ctx.getWebSockets("subscriber")) subscriber.send(batch);
    bridge.send("ack");
  }

  webSocketClose(socket) {
    socket.close(1000);
  }
}

/** `agents/streams` stores each batch, and then it is relayed. */
export class FanOut extends Relay {
  streams = new Streams();
  lifecycle = Lifecycle.install(this).use(this.streams);

  async fetch(request) {
    await this.#open();
    return super.fetch(request);
  }

  async webSocketMessage(bridge, batch) {
    (this.writer ?? (await this.#open())).append(JSON.parse(batch));
    super.webSocketMessage(bridge, batch);
  }

  async #open() {
    await this.lifecycle.start();
    this.writer ??= await this.streams.open(STREAM);
    return this.writer;
  }
}

/** `agents/streams` as it comes: subscribers read its own SSE. */
export class Stock extends FanOut {
  fetch(request) {
    if (request.headers.has("upgrade")) return super.fetch(request);
    return sseResponse(this.streams, STREAM, { request });
  }
}

export default {
  fetch(request, env) {
    const [, className, name] = new URL(request.url).pathname.split("/");
    return env[className].getByName(name).fetch(request);
  },
};
