import type { Facts } from "../platform/facts.ts";

export const SESSION_MIGRATIONS: readonly string[] = [
  // `log` has one row per append: its events, one JSON text a line, keyed by the last one's index.
  // `epoch` and `seq` name the latest keeper batch stored at that point.
  `CREATE TABLE log (
     last INTEGER PRIMARY KEY,
     first INTEGER NOT NULL,
     epoch INTEGER NOT NULL,
     seq INTEGER NOT NULL,
     events TEXT NOT NULL
   );
   CREATE TABLE snapshot (
     id INTEGER PRIMARY KEY CHECK (id = 0),
     version INTEGER NOT NULL,
     state TEXT NOT NULL
   );
   CREATE TABLE blob_pieces (
     blob_id TEXT NOT NULL,
     part INTEGER NOT NULL,
     text TEXT NOT NULL,
     PRIMARY KEY (blob_id, part)
   );
   CREATE TABLE receipts (id TEXT PRIMARY KEY, event INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`,
];

export interface EpochCredential {
  epoch: number;
  digest: string;
}

/** What a session keeps outside its transcript, because no subscriber may see it. */
export type SessionFacts = Facts<{
  subject: string;
  keeper: EpochCredential;
  mcp: EpochCredential;
}>;
