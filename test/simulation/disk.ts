const fs = process.getBuiltinModule("node:fs");

/** The machine's disk: real files, which can run out of room, and lose what was not synced. */
class Disk {
  full = false;
  readonly #paths = new Map();
  /** The length that would survive of each written file. */
  readonly #synced = new Map();

  /** Stands in for `node:fs`. */
  readonly module = {
    ...fs,
    openSync: (path, ...rest) => {
      const file = fs.openSync(path, ...rest);
      this.#paths.set(file, path);
      return file;
    },
    writeSync: (file, data, ...rest) => {
      const path = this.#paths.get(file);
      if (!this.#synced.has(path)) this.#sync(path);
      if (!this.full) return fs.writeSync(file, data, ...rest);
      const [offset, length, position] = rest;
      fs.writeSync(file, data, offset, length >> 1, position);
      throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
    },
    fdatasyncSync: (file) => this.#sync(this.#paths.get(file)),
  };

  /** Each segment keeps some part of its unsynced end, which is seldom a whole number of lines. */
  losePower(dice) {
    for (const [path, synced] of this.#synced) {
      if (!fs.existsSync(path)) continue;
      const { size } = fs.statSync(path);
      fs.truncateSync(path, dice.between(Math.min(synced, size), size));
    }
    this.#synced.clear();
  }

  reset() {
    this.full = false;
    this.#synced.clear();
  }

  #sync(path) {
    this.#synced.set(path, fs.statSync(path).size);
  }
}

export const disk = new Disk();
