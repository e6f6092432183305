import sqlite from "node-sqlite3-wasm";

/** An object's storage on real SQLite, whose transactions can be made to fail. */
export class MemoryStorage {
  /** What becomes of the next transactions: each is called just before its commit, and may throw. */
  fates = [];
  readonly #db = new sqlite.Database();
  readonly sql = {
    exec: (query, ...values) => {
      if (query.startsWith("SELECT")) return this.#select(query, values);
      if (values.length > 0) return this.#db.all(query, values);
      this.#db.exec(query);
      return [];
    },
  };

  transactionSync(run) {
    this.#db.exec("SAVEPOINT change");
    try {
      const result = run();
      this.fates.shift()?.();
      return result;
    } catch (error) {
      this.#db.exec("ROLLBACK TO change");
      throw error;
    } finally {
      this.#db.exec("RELEASE change");
    }
  }

  close() {
    this.#db.close();
  }

  *#select(query, values) {
    const statement = this.#db.prepare(query);
    try {
      yield* statement.iterate(values);
    } finally {
      statement.finalize();
    }
  }
}
