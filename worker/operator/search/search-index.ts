import type { SearchHit, SearchPage } from "../../../shared/schema/library.ts";
import type { SessionFilter } from "../../../shared/schema/session.ts";
import { shorten } from "../../../shared/text.ts";
import type { Database } from "../../platform/database.ts";
import type { Passage } from "../../session/search-batch.ts";
import { conditionsOf } from "../store/session-index.ts";

/**
 * A passage's row id is its session's position times this, plus its event's index. So the newest
 * sessions come first with no sorting, and a session's passages are one range.
 */
const SLOTS = 2 ** 32;
const TITLE_SLOT = SLOTS - 1;
const SNIPPET_WORDS = 40;
/** What a snippet keeps of the text on either side of a match. One "word" can be any length. */
const SNIPPET_SIDE_LENGTH = 200;

/** Control characters never come from a passage, so they can mark things in one. */
const [GAP, OPEN, CLOSE] = ["\u001f", "\u0002", "\u0003"];
/** Scripts without spaces between words. Each character is indexed as a word, and found as a phrase. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]+/gu;

function indexable(text: string): string {
  return text
    .normalize()
    .replace(/[\p{Cc}\p{Cs}\s]+/gu, " ")
    .replace(UNSPACED, (run) => GAP + [...run].join(GAP) + GAP);
}

/** Every word as a quoted string, so that nothing in it is an operator. The last may be unfinished. */
function matchOf(query: string): string | null {
  const words = indexable(query)
    .split(" ")
    .filter((word) => /[\p{L}\p{N}]/u.test(word));
  if (words.length === 0) return null;
  return `${words.map((word) => `"${word.replaceAll('"', '""')}"`).join(" ")}*`;
}

function partsOf(snippet: string): SearchHit["snippet"] {
  const texts = snippet.replaceAll(GAP, "").replaceAll(CLOSE, OPEN).split(OPEN);
  const parts = texts.map((text, at) => {
    const long = text.length > SNIPPET_SIDE_LENGTH;
    const kept =
      at === 0 && long
        ? `…${[...text].slice(-SNIPPET_SIDE_LENGTH).join("")}`
        : shorten(text, SNIPPET_SIDE_LENGTH);
    return { text: kept, match: at % 2 === 1 };
  });
  return parts.filter(({ text }) => text !== "");
}

/** The titles, prompts and answers of an operator's sessions. Writes belong inside a transaction. */
export class SearchIndex {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(
    position: number,
    { index, kind, text }: Omit<Passage, "kind"> & { kind: SearchHit["kind"] },
  ): void {
    const query =
      "INSERT OR REPLACE INTO passages (rowid, text, kind) VALUES (CAST(? AS INTEGER), ?, ?)";
    this.#db.run(query, position * SLOTS + index, indexable(text), kind);
  }

  setTitle(position: number, text: string): void {
    this.add(position, { index: TITLE_SLOT, kind: "title", text });
  }

  remove(position: number): void {
    const query =
      "DELETE FROM passages WHERE rowid BETWEEN CAST(? AS INTEGER) AND CAST(? AS INTEGER)";
    this.#db.run(query, position * SLOTS, position * SLOTS + TITLE_SLOT);
  }

  find(
    query: string,
    filter: SessionFilter,
    before: number | undefined,
    limit: number,
  ): SearchPage {
    const match = matchOf(query);
    if (match === null) return { items: [], next_cursor: null };
    const { sql, values } = conditionsOf(filter);
    const rows = this.#db.all<{
      id: number;
      kind: SearchHit["kind"];
      snippet: string;
      session: string;
    }>(
      `SELECT passages.rowid AS id, kind, snippet(passages, 0, ?, ?, '…', ${SNIPPET_WORDS}) AS snippet,
         json_remove(summary, '$.commands', '$.config_options', '$.activity') AS session
       FROM passages CROSS JOIN sessions ON position = passages.rowid >> 32
       WHERE passages MATCH ? AND passages.rowid < CAST(? AS INTEGER) ${sql}
       ORDER BY passages.rowid DESC LIMIT ?`,
      ...[OPEN, CLOSE, match, before ?? Number.MAX_SAFE_INTEGER, ...values, limit + 1],
    );
    const page = rows.slice(0, limit);
    return {
      items: page.map(({ id, kind, snippet, session }) => ({
        session: JSON.parse(session),
        kind,
        index: kind === "title" ? null : id % SLOTS,
        snippet: partsOf(snippet),
      })),
      next_cursor: rows.length > limit ? String(page.at(-1)?.id) : null,
    };
  }
}
