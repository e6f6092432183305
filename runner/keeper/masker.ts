const MASK = "[masked]";

/** Hides credentials in whatever leaves the machine or goes to a log. */
export class Masker {
  #secrets: string[] = [];
  #escaped: string[] = [];

  constructor(secrets: readonly string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    // Longest first, so that a secret which contains another is masked whole.
    this.#secrets = [...new Set([...this.#secrets, secret])].sort((a, b) => b.length - a.length);
    this.#escaped = this.#secrets.map((each) => JSON.stringify(each).slice(1, -1));
  }

  text(text: string): string {
    return this.#secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  /** Whether any string or key in this JSON holds a secret. */
  occursIn(json: string): boolean {
    return this.#escaped.some((secret) => json.includes(secret));
  }

  /** A copy with every string and key in it masked. */
  value<Value>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((inner) => this.value(inner)) as Value;
    const fields = Object.entries(value).map(([key, inner]) => [this.text(key), this.value(inner)]);
    return Object.fromEntries(fields);
  }

  /** Masks text that may go on. An ending that could be the start of a secret is held back. */
  partial(text: string): { ready: string; held: string } {
    const masked = this.text(text);
    const held = this.#secrets.reduce((most, secret) => Math.max(most, overlap(masked, secret)), 0);
    return {
      ready: masked.slice(0, masked.length - held),
      held: masked.slice(masked.length - held),
    };
  }
}

/** The length of the longest ending of `text` with which `secret` begins. */
function overlap(text: string, secret: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, Math.max(0, text.length - secret.length + 1));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? 0 : text.length - at;
}
