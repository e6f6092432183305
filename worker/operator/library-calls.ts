import type { ActivityEntry, ActivityPage, UsageReport } from "../../shared/schema/activity.ts";
import type { SearchPage, Workdirs } from "../../shared/schema/library.ts";
import type { SessionFilter } from "../../shared/schema/session.ts";
import type { Actor } from "./activity-log.ts";
import type { Operator } from "./operator.ts";

/** What the Worker can ask about all of an operator's sessions at once. A `subject` given here is verified. */
export class LibraryCalls {
  readonly #operator: Operator;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  search(
    subject: string,
    query: string,
    filter: SessionFilter,
    before: number | undefined,
    limit: number,
  ): SearchPage {
    return this.#operator.establish(subject).search.find(query, filter, before, limit);
  }

  workdirs(subject: string): Workdirs {
    return { items: this.#operator.establish(subject).index.workdirs() };
  }

  noteActivity(action: ActivityEntry["action"], sessionId: string, by: Actor): void {
    this.#operator.activity.note(action, sessionId, by);
  }

  activity(subject: string, before: number | undefined, limit: number): ActivityPage {
    return this.#operator.establish(subject).activity.page(before, limit);
  }

  usage(subject: string, days: number, timeZone: string): UsageReport {
    return this.#operator.establish(subject).usage.report(days, timeZone, this.#operator.now());
  }
}
