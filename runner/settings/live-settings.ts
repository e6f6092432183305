import { type Allowance, type Config, DEFAULT_CONFIG, loadConfig } from "../config.ts";

/** The settings in force. */
export class LiveSettings {
  readonly config: Config;
  readonly #listeners = new Set<() => void>();

  constructor(file: string | null, allow: readonly Allowance[]) {
    const loaded = file === null ? DEFAULT_CONFIG : loadConfig(file);
    this.config = { ...loaded, allow: [...new Set([...loaded.allow, ...allow])] };
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
