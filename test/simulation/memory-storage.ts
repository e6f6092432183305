import initSqlJs from "sql.js";

const SQL = await initSqlJs();

/** An object's storage on real SQLite, whose transactions can be made to fail. */
export class MemoryStorage {
  /** What becomes of the next transactions: each is called just before its commit, and may throw. */
  fates = [];
  readonly #db = new SQL.Database().run(
    "PRAGMA journal_mode = MEMORY; PRAGMA locking_mode = EXCLUSIVE",
  );
  readonly sql = {
    exec: (query, ...values) => {
      if (query.startsWith("SELECT")) return this.#select(query, values);
      this.#db.run(query, values.length > 0 ? values : undefined);
      return [];
    },
  };

  transactionSync(run) {
    this.#db.run("SAVEPOINT change");
    try {
      const result = run();
      this.fates.shift()?.();
      return result;
    } catch (error) {
      this.#db.run("ROLLBACK TO change");
      throw error;
    } finally {
      this.#db.run("RELEASE change");
    }
  }

  close() {
    this.#db.close();
  }

  *#select(query, values) {
    const statement = this.#db.prepare(query, values);
    try {
      while (statement.step()) yield statement.getAsObject();
    } finally {
      statement.free();
    }
  }
}
