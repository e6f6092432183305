import type { Grant } from "../../shared/grants.ts";
import type { Database } from "../platform/database.ts";

/** A browser's cookie, or the one-time code that is traded for one. */
export type CredentialKind = "browser" | "code";

export interface Credential {
  id: string;
  kind: CredentialKind;
  grants: readonly Grant[];
  /** The credential that minted it. Revoking that one revokes this. */
  parent: string | null;
  /** The digest of the owner's secret, if it descends from that. Changing the secret ends it. */
  root: string | null;
  expires_at: number | null;
}

type Row = Omit<Credential, "grants"> & { grants: string };

const SELECT = "SELECT id, kind, grants, parent, root, expires_at FROM credentials";

/** An operator's stored credentials, each known only by its digest. */
export class Credentials {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(
    digest: string,
    { id, kind, grants, parent, root, expires_at }: Credential,
    now: number,
  ): void {
    this.#db.write(() => {
      this.#db.run("DELETE FROM credentials WHERE expires_at <= ?", now);
      this.#db.run(
        `INSERT INTO credentials (digest, id, kind, grants, parent, root, expires_at)
         VALUES (?, ?, ?, ?, ?, ?, ?)`,
        ...[digest, id, kind, JSON.stringify(grants), parent, root, expires_at],
      );
    });
  }

  find(digest: string, now: number): Credential | null {
    const query = `${SELECT} WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)`;
    const row = this.#db.one<Row>(query, digest, now);
    return row ? { ...row, grants: JSON.parse(row.grants) } : null;
  }

  has(id: string): boolean {
    return this.#db.one("SELECT 1 FROM credentials WHERE id = ?", id) !== undefined;
  }

  expiryOf(id: string): number | null {
    return this.#db.one<Row>(`${SELECT} WHERE id = ?`, id)?.expires_at ?? null;
  }

  /** Makes what a credential minted, other than unused codes, descend from its own minter instead. */
  disown(id: string): void {
    const query = `UPDATE credentials SET parent = (SELECT parent FROM credentials WHERE id = ?1)
      WHERE parent = ?1 AND kind != 'code'`;
    this.#db.write(() => this.#db.run(query, id));
  }

  /** Removes a credential and all that descends from it, and returns their ids. */
  remove(id: string): string[] {
    const query = `WITH RECURSIVE family (id) AS (
        SELECT ? UNION SELECT credentials.id FROM credentials JOIN family ON parent = family.id
      ) DELETE FROM credentials WHERE id IN family RETURNING id`;
    return this.#db.write(() => this.#db.all<{ id: string }>(query, id)).map((row) => row.id);
  }
}
