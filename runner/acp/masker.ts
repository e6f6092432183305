import { formsOf, isOrdinaryWord } from "./secret-forms.ts";

const MASK = "[masked]";

const LABELS = ["password", "passwd", "pass", "pwd", "secret", "token", "key", "bearer", "-p"];
const QUOTE = String.raw`\\*["']?`;
/** What comes just before a password: in a variable, a config file, JSON, a flag, a header or SQL. */
const INTRODUCTION = new RegExp(
  `((${LABELS.join("|")})${QUOTE} *[:=] *|(password|bearer) |(?<!\\w)-p)${QUOTE}$`,
  "i",
);
/** An ending that is, or may grow into, such an introduction or the colon in a URL. */
const BEGUN_INTRODUCTION = new RegExp(String.raw`((${LABELS.join("|")})[\\"' :=]*|:)$`, "i");
const INTRODUCTION_LENGTH = 32;

/** Hides credentials in whatever leaves the machine or goes to a log. */
export class Masker {
  /** These are masked wherever they occur. */
  #forms: string[] = [];
  #formsInJson: string[] = [];
  /** Ordinary words are masked only where used as a password, or commands up for approval would change. */
  readonly #words: string[] = [];

  constructor(secrets: readonly string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (isOrdinaryWord(secret)) {
      this.#words.push(secret);
      return;
    }
    const forms = new Set([...this.#forms, ...formsOf(secret)]);
    // Longest first, so that a secret which contains another is masked whole.
    this.#forms = [...forms].sort((a, b) => b.length - a.length);
    this.#formsInJson = this.#forms.map((form) => JSON.stringify(form).slice(1, -1));
  }

  text(text: string): string {
    const masked = this.#forms.reduce((rest, form) => rest.replaceAll(form, MASK), text);
    return this.#words.reduce(maskAsPassword, masked);
  }

  /** False if no string or key in this JSON holds a secret. */
  mayOccurIn(json: string): boolean {
    const occurs = (secret: string): boolean => json.includes(secret);
    return this.#formsInJson.some(occurs) || this.#words.some(occurs);
  }

  /** A copy with every string and key in it masked. */
  value<Value>(value: Value): Value {
    if (typeof value === "string") return this.text(value) as Value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((inner) => this.value(inner)) as Value;
    const fields = Object.entries(value).map(([key, inner]) => {
      const isPassword = this.#words.includes(inner) && INTRODUCTION.test(`${key}=`);
      return [this.text(key), isPassword ? MASK : this.value(inner)];
    });
    return Object.fromEntries(fields);
  }

  /** Masks text that may go on. An ending that could be the start of a secret is held back. */
  partial(text: string): { ready: string; held: string } {
    const masked = this.text(text);
    let held = 0;
    for (const form of this.#forms) held = Math.max(held, overlap(masked, form));
    for (const word of this.#words) held = Math.max(held, overlapAsPassword(masked, word));
    return {
      ready: masked.slice(0, masked.length - held),
      held: masked.slice(masked.length - held),
    };
  }
}

function maskAsPassword(text: string, word: string): string {
  return text.replaceAll(word, (_, at: number) => {
    const before = text.slice(Math.max(0, at - INTRODUCTION_LENGTH), at);
    const inUrl = before.endsWith(":") && text[at + word.length] === "@";
    return inUrl || INTRODUCTION.test(before) ? MASK : word;
  });
}

/** The length of the longest ending of `text` with which `secret` begins. */
function overlap(text: string, secret: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, Math.max(0, text.length - secret.length + 1));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? 0 : text.length - at;
}

/** The same for a word, which is held back together with what introduces it. */
function overlapAsPassword(text: string, word: string): number {
  const ending = text.slice(-INTRODUCTION_LENGTH - word.length);
  const begun = overlap(ending, `${word}@`);
  const introduced = [0, begun].map((length) => {
    const found = BEGUN_INTRODUCTION.exec(ending.slice(0, ending.length - length));
    return found ? found[0].length + length : 0;
  });
  return Math.max(...introduced, ...LABELS.map((it) => overlap(ending.toLowerCase(), it)));
}
