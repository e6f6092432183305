import type { RunnerReport } from "../../shared/schema/runner-link.ts";
import type { Database } from "../platform/database.ts";

export interface Runner {
  id: string;
  name: string;
  /** What it last said of itself; null until it has connected. */
  report: RunnerReport | null;
}

/** An operator's machines, and the digests of their tokens. */
export class RunnerRegistry {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Adds a runner, or replaces the token of one that is known. */
  enrol(id: string, name: string, digest: string): void {
    const query = `INSERT INTO runners (id, name, digest) VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET digest = excluded.digest`;
    this.#db.write(() => this.#db.run(query, id, name, digest));
  }

  knows(id: string): boolean {
    return this.#db.one("SELECT 1 FROM runners WHERE id = ?", id) !== undefined;
  }

  verifies(id: string, digest: string): boolean {
    const query = "SELECT 1 FROM runners WHERE id = ? AND digest = ?";
    return this.#db.one(query, id, digest) !== undefined;
  }

  saveReport(id: string, report: RunnerReport): void {
    const query = "UPDATE runners SET name = ?2, report = ?3 WHERE id = ?1 AND report IS NOT ?3";
    this.#db.write(() => this.#db.run(query, id, report.name, JSON.stringify(report)));
  }

  /** In the order of their enrolment. */
  all(): Runner[] {
    const query = "SELECT id, name, report FROM runners ORDER BY rowid";
    const rows = this.#db.all<{ id: string; name: string; report: string | null }>(query);
    return rows.map((row) => ({ ...row, report: JSON.parse(row.report ?? "null") }));
  }
}
