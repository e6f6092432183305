import { realpathSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { LonglineError, messageOf } from "../shared/errors.ts";
import { MAX_DIRECTORY_ENTRIES } from "../shared/limits.ts";
import type { Directory } from "../shared/schema/descriptor.ts";
import { expandHome } from "./config.ts";
import { SetupError } from "./system/files.ts";

export function isWithin(root: string, path: string): boolean {
  const steps = relative(root, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}

/** The directory's real path; null if there is no directory there that can be reached. */
function realDirectory(path: string): string | null {
  try {
    return statSync(path).isDirectory() ? realpathSync(path) : null;
  } catch {
    return null;
  }
}

/** The directories that sessions may work in. Paths are judged with their links resolved. */
export class Roots {
  readonly paths: string[];

  constructor(given: readonly string[]) {
    this.paths = given.map((root) => {
      const real = realDirectory(resolve(expandHome(root)));
      if (real === null) throw new SetupError(`The root ${root} is not a directory.`);
      return real;
    });
  }

  /** A working directory as a real path. A relative one starts at the first root. */
  resolve(path: string | null): string {
    const asked = resolve(this.paths[0] ?? "", expandHome(path ?? "."));
    const real = realDirectory(asked);
    if (!this.#allows(real ?? asked)) {
      const message = `${asked} is outside the directories this machine allows: ${this.paths.join(", ")}.`;
      throw new LonglineError("Forbidden", message, { roots: this.paths });
    }
    if (real !== null) return real;
    throw new LonglineError("InvalidRequest", `workdir: ${asked} is not a directory.`);
  }

  async browse(asked: string | null): Promise<Directory> {
    const path = this.resolve(asked);
    const entries = await readdir(path, { withFileTypes: true }).catch((error) => {
      throw new LonglineError("Forbidden", `${path} cannot be listed: ${messageOf(error)}`);
    });
    const leadsInside = (name: string): boolean => this.#allows(realDirectory(join(path, name)));
    const names = entries
      .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && leadsInside(entry.name)))
      .map(({ name }) => name)
      .sort(new Intl.Collator("en", { numeric: true }).compare);
    const parent = dirname(path);
    return {
      path,
      parent: parent !== path && this.#allows(parent) ? parent : null,
      directories: names.slice(0, MAX_DIRECTORY_ENTRIES),
      truncated: names.length > MAX_DIRECTORY_ENTRIES,
    };
  }

  #allows(path: string | null): boolean {
    return path !== null && this.paths.some((root) => isWithin(root, path));
  }
}
