import { LonglineError, messageOf } from "../../shared/errors.ts";
import { INVITATION_MS, MAX_OPERATORS } from "../../shared/limits.ts";
import type { Invitation, Person } from "../../shared/schema/access.ts";
import { OWNER_SUBJECT } from "../../shared/tokens.ts";
import type { Database } from "../platform/database.ts";
import { log } from "../platform/log.ts";
import { type Minter, requireHeld } from "./access.ts";
import type { Operator } from "./operator.ts";

type Row = Omit<Person, "grants" | "invitation_expires_at"> & { grants: string };

export function noSuchPerson(): LonglineError {
  return new LonglineError("NotFound", "There is no such operator.");
}

/** The people invited to this server. Only the owner's object is asked. */
export class PeopleCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  people(): Promise<Person[]> {
    return Promise.all(this.#all().map((person) => this.#withInvitation(person)));
  }

  /** Also one who has been revoked. */
  knowsPerson(id: string): boolean {
    const { exists, db, store } = this.#operator;
    if (!exists) return false;
    return Boolean(db.one("SELECT 1 FROM people WHERE id = ?", id) ?? store.get(`revoked/${id}`));
  }

  /** `by.id` is the credential whose revocation withdraws this person. */
  invite(by: Minter, { name, grants }: Pick<Person, "name" | "grants">): Promise<Invitation> {
    requireHeld(by, grants);
    if (this.#all().length >= MAX_OPERATORS) {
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

  revokePerson(id: string, by: Minter): Promise<void> {
    requireHeld(by, this.#require(id).grants, "revoke a person who holds it");
    return this.#dismiss(id);
  }

  async revokeInvitedBy(credentials: readonly string[]): Promise<void> {
    const query = "SELECT id FROM people WHERE invited_by IN (SELECT value FROM json_each(?))";
    const invited = this.#db.all<{ id: string }>(query, JSON.stringify(credentials));
    await Promise.all(invited.map(({ id }) => this.#dismiss(id)));
  }

  get #db(): Database {
    return this.#operator.establish(OWNER_SUBJECT).db;
  }

  #all(): Person[] {
    const rows = this.#db.all<Row>(
      "SELECT id, name, grants, created_at FROM people ORDER BY rowid",
    );
    return rows.map((row) => ({ ...row, grants: JSON.parse(row.grants) }));
  }

  #require(id: string): Person {
    const person = this.#all().find((each) => each.id === id);
    if (!person) throw noSuchPerson();
    return person;
  }

  async #dismiss(id: string): Promise<void> {
    await this.#operator.other(id).dismiss(id);
    this.#db.write(() => {
      this.#db.run("DELETE FROM people WHERE id = ?", id);
      this.#operator.store.set(`revoked/${id}`, true);
    });
  }

  async #invitation(person: Person): Promise<Invitation> {
    const operator = this.#operator;
    // Noted first, so that an invitation is listed even if its answer is lost.
    operator.store.set(`invited_until/${person.id}`, operator.now() + INVITATION_MS);
    const minted = await operator.other(person.id).welcome(person.id, person.grants);
    const expires_at = new Date(minted.expires_at ?? 0).toISOString();
    return {
      operator: { ...person, invitation_expires_at: expires_at },
      code: minted.token,
      expires_at,
    };
  }

  /** Each question is a billed request, so only those who were invited lately are asked. */
  async #withInvitation(person: Person): Promise<Person> {
    const operator = this.#operator;
    const key = `invited_until/${person.id}` as const;
    const mayHaveOne = (operator.store.get(key) ?? Number.POSITIVE_INFINITY) > operator.now();
    try {
      const expiry = mayHaveOne ? await operator.other(person.id).invitationExpiry() : null;
      if (operator.store.get(key) === undefined) operator.store.set(key, expiry ?? 0);
      const invitation_expires_at = expiry === null ? null : new Date(expiry).toISOString();
      return { ...person, invitation_expires_at };
    } catch (error) {
      log("warn", "invitation_unknown", { person: person.id, reason: messageOf(error) });
      return person;
    }
  }
}
