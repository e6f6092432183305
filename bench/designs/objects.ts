import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { build } from "vite";
import { WebSocket } from "ws";
import { configFor, Workerd } from "../workerd.ts";
import { AGENT, promptFor } from "./agent.ts";
import { readEvents } from "./sse.ts";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The peers that are Durable Objects, in a workerd of their own. */
export class Objects {
  readonly #workerd = new Workerd();
  readonly streams = this.#design("`agents/streams`, stock SSE", "Stock", followEvents);
  readonly streamsBySocket = this.#design("`agents/streams`, WebSockets", "FanOut", followSocket);
  readonly relay = this.#design("An object that only relays", "Relay", followSocket);

  static async start() {
    const objects = new Objects();
    await build({
      configFile: false,
      logLevel: "error",
      ssr: { noExternal: true, target: "webworker" },
      build: {
        ssr: here("objects-worker.js"),
        outDir: objects.#workerd.folder,
        rolldownOptions: {
          external: [/^(cloudflare|node):/],
          output: { entryFileNames: "worker.js", codeSplitting: false },
        },
      },
    });
    await objects.#workerd.start(configFor(["Stock", "FanOut", "Relay"], ["nodejs_compat"]));
    return objects;
  }

  stop() {
    return this.#workerd.stop();
  }

  #design(name, className, follow) {
    const open = async () => {
      const url = `${this.#workerd.url}/${className}/${crypto.randomUUID()}`;
      const bridge = spawn(process.execPath, [here("bridge.mjs"), AGENT, url], {
        stdio: ["pipe", "pipe", "inherit"],
      });
      await once(bridge.stdout, "data");
      const closers = [];
      return {
        follow: async (tally) => closers.push(await follow(url, tally)),
        prompt: (step) => bridge.stdin.write(`${promptFor(step)}\n`),
        async close() {
          for (const close of closers) close();
          bridge.stdin.end();
          await once(bridge, "close");
        },
      };
    };
    return { name, open };
  }
}

async function followEvents(url, tally) {
  const request = await readEvents(url, (data) => Array.isArray(data) && tally.takeEvents(data));
  return () => request.destroy();
}

async function followSocket(url, tally) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  socket.on("message", (data) => tally.takeEvents(JSON.parse(data)));
  await once(socket, "open");
  return () => socket.terminate();
}
