import type { ConfigOption } from "../../shared/schema/offer.ts";
import type { Facts } from "../platform/facts.ts";

export const OPERATOR_MIGRATIONS: readonly string[] = [
  // `position` orders sessions by creation and is the list's cursor, so it is never reused.
  // `followed` is set while a session has subscribers, who are told when its runner comes and goes.
  `CREATE TABLE sessions (
     position INTEGER PRIMARY KEY AUTOINCREMENT,
     session_id TEXT NOT NULL UNIQUE,
     runner TEXT NOT NULL,
     version INTEGER NOT NULL,
     summary TEXT NOT NULL,
     used_at TEXT,
     epoch INTEGER,
     linked INTEGER NOT NULL DEFAULT 0,
     followed INTEGER NOT NULL DEFAULT 0,
     turns_read INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX sessions_by_use ON sessions (used_at) WHERE used_at IS NOT NULL;
   CREATE INDEX sessions_active ON sessions (runner) WHERE epoch IS NOT NULL OR followed;
   CREATE TABLE runners (id TEXT PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL, report TEXT);
   CREATE TABLE credentials (
     digest TEXT PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     kind TEXT NOT NULL,
     grants TEXT NOT NULL,
     parent TEXT,
     root TEXT,
     expires_at INTEGER
   );
   CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`,
];

export type OperatorFacts = Facts<
  { subject: string; default_harness: string } & Record<`offer/${string}`, ConfigOption[]>
>;
