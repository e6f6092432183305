import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/** An npm registry on loopback. It has only what a test publishes. */
export class Registry {
  url = null;
  /** The path of each request. */
  readonly requests = [];
  /** Tarballs are sent once this resolves. */
  gate = Promise.resolve();
  readonly #packages = new Map();
  readonly #server = createServer((request, response) => this.#serve(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Holds tarballs back until the function that this returns is called. */
  hold() {
    let release;
    this.gate = new Promise((resolve) => {
      release = resolve;
    });
    return release;
  }

  /** Packs `manifest` and `files` in the scratch `folder`. */
  publish(folder, manifest, files) {
    mkdirSync(join(folder, "package"), { recursive: true });
    const all = { ...files, "package.json": JSON.stringify(manifest) };
    for (const [name, text] of Object.entries(all)) {
      writeFileSync(join(folder, "package", name), text);
    }
    const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: folder });
    this.#packages.set(manifest.name, { manifest, tarball });
  }

  async #serve(request, response) {
    const path = decodeURIComponent(request.url.slice(1));
    this.requests.push(path);
    const [name, file] = path.split("/-/");
    const { manifest, tarball } = this.#packages.get(name) ?? {};
    if (!manifest) return response.writeHead(404).end('{"error":"Not found"}');
    if (file) return this.gate.then(() => response.end(tarball));
    const dist = {
      tarball: `${this.url}/${name}/-/package.tgz`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    };
    const versions = { [manifest.version]: { ...manifest, dist } };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ name, "dist-tags": { latest: manifest.version }, versions }));
  }
}
