import { LonglineError } from "../../shared/errors.ts";
import { MAX_OPERATORS } from "../../shared/limits.ts";
import type { Invitation, Person } from "../../shared/schema/access.ts";
import { OWNER_SUBJECT } from "../../shared/tokens.ts";
import type { Database } from "../platform/database.ts";
import { type Minter, requireHeld } from "./access.ts";
import type { Operator } from "./operator.ts";

type Row = Omit<Person, "grants"> & { grants: string };

/** The people invited to this server. Only the owner's object is asked. */
export class PeopleCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  people(): Person[] {
    const rows = this.#db.all<Row>(
      "SELECT id, name, grants, created_at FROM people ORDER BY rowid",
    );
    return rows.map((row) => ({ ...row, grants: JSON.parse(row.grants) }));
  }

  /** `by.id` is the credential whose revocation withdraws this person. */
  invite(by: Minter, { name, grants }: Pick<Person, "name" | "grants">): Promise<Invitation> {
    requireHeld(by, grants);
    if (this.people().length >= MAX_OPERATORS) {
      throw new LonglineError("RateLimited", `A server is limited to ${MAX_OPERATORS} operators.`);
    }
    const person = {
      id: crypto.randomUUID(),
      name,
      grants,
      created_at: new Date(this.#operator.now()).toISOString(),
    };
    const values = [person.id, name, JSON.stringify(grants), by.id, person.created_at];
    this.#db.write(() => this.#db.run("INSERT INTO people VALUES (?, ?, ?, ?, ?)", ...values));
    return this.#invitation(person);
  }

  inviteAgain(by: Minter, id: string): Promise<Invitation> {
    const person = this.#require(id);
    requireHeld(by, person.grants);
    return this.#invitation(person);
  }

  async revokePerson(id: string): Promise<void> {
    await this.#operator.other(this.#require(id).id).dismiss(id);
    this.#db.write(() => this.#db.run("DELETE FROM people WHERE id = ?", id));
  }

  async revokeInvitedBy(credentials: readonly string[]): Promise<void> {
    const query = "SELECT id FROM people WHERE invited_by IN (SELECT value FROM json_each(?))";
    const invited = this.#db.all<{ id: string }>(query, JSON.stringify(credentials));
    await Promise.all(invited.map(({ id }) => this.revokePerson(id)));
  }

  get #db(): Database {
    return this.#operator.establish(OWNER_SUBJECT).db;
  }

  #require(id: string): Person {
    const person = this.people().find((each) => each.id === id);
    if (!person) throw new LonglineError("NotFound", "There is no such operator.");
    return person;
  }

  async #invitation(person: Person): Promise<Invitation> {
    const { token, expires_at } = await this.#operator
      .other(person.id)
      .welcome(person.id, person.grants);
    return { operator: person, code: token, expires_at: new Date(expires_at ?? 0).toISOString() };
  }
}
