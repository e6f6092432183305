import { z } from "zod";
import {
  DEFAULT_PAGE_HITS,
  DEFAULT_PAGE_SESSIONS,
  DEFAULT_USAGE_DAYS,
  MAX_PAGE_HITS,
  MAX_PAGE_SESSIONS,
  MAX_SEARCH_LENGTH,
  MAX_USAGE_DAYS,
} from "../../../shared/limits.ts";
import { ActivityPage, UsageReport } from "../../../shared/schema/activity.ts";
import { SearchPage, Workdirs } from "../../../shared/schema/library.ts";
import { Name } from "../../../shared/schema/primitives.ts";
import { SessionFilter } from "../../../shared/schema/session.ts";
import { operatorOf } from "../../objects.ts";
import { type Api, paging, queryInt } from "../api.ts";

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** What spans all of an operator's sessions: search, activity and usage. */
export function addLibraryRoutes(api: Api): void {
  api.route(
    {
      method: "get",
      path: "/assistant/search",
      summary: "Search titles, prompts and answers; the newest sessions come first",
      access: "read",
      query: SessionFilter.extend({
        q: z
          .string()
          .max(MAX_SEARCH_LENGTH)
          .describe("Words, all of which must occur. Nothing in it is an operator."),
        ...paging(DEFAULT_PAGE_HITS, MAX_PAGE_HITS),
      }),
      answer: SearchPage,
    },
    ({ env, caller: { subject }, query: { q, before, limit, ...filter } }) =>
      operatorOf(env, subject).search(subject, q, filter, before, limit),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/workdirs",
      summary: "The directories that have sessions",
      access: "read",
      answer: Workdirs,
    },
    ({ env, caller: { subject } }) => operatorOf(env, subject).workdirs(subject),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/activity",
      summary: "What has been done with sessions, and by which client; newest first",
      access: "read",
      query: z.object(paging(DEFAULT_PAGE_SESSIONS, MAX_PAGE_SESSIONS)),
      answer: ActivityPage,
    },
    ({ env, caller: { subject }, query }) =>
      operatorOf(env, subject).activity(subject, query.before, query.limit),
  );

  api.route(
    {
      method: "get",
      path: "/assistant/usage",
      summary: "Tokens and cost by day and harness, as agents report them",
      access: "read",
      query: z.object({
        days: queryInt(1, MAX_USAGE_DAYS).default(DEFAULT_USAGE_DAYS),
        time_zone: Name.refine(isTimeZone, "expected a time zone, such as Europe/Oslo").default(
          "UTC",
        ),
      }),
      answer: UsageReport,
    },
    ({ env, caller: { subject }, query }) =>
      operatorOf(env, subject).usage(subject, query.days, query.time_zone),
  );
}
