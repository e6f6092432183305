import type { BlobPiece } from "../../../shared/link/keeper-link.ts";
import type { Database } from "../../platform/database.ts";

/** Large values, in pieces small enough for a row. */
export class BlobStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** A piece that is sent again changes nothing. Call it inside a transaction. */
  insert({ blob_id, part, text }: BlobPiece): void {
    // As JSON, because SQLite's text would not keep a NUL or half a surrogate pair.
    const values = [blob_id, part, JSON.stringify(text)];
    this.#db.run("INSERT OR IGNORE INTO blob_pieces VALUES (?, ?, ?)", ...values);
  }

  piece(blobId: string, part: number): string | undefined {
    const query = "SELECT text FROM blob_pieces WHERE blob_id = ? AND part = ?";
    const row = this.#db.one<{ text: string }>(query, blobId, part);
    return row && JSON.parse(row.text);
  }

  /** One row is read at a time, so the caller may wait between pieces. */
  *pieces(blobId: string): Generator<string> {
    for (let part = 0; ; part += 1) {
      const piece = this.piece(blobId, part);
      if (piece === undefined) return;
      yield piece;
    }
  }

  text(blobId: string): string {
    return [...this.pieces(blobId)].join("");
  }
}
