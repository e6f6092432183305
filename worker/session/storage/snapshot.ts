import { messageOf } from "../../../shared/errors.ts";
import { MIB } from "../../../shared/limits.ts";
import type { SessionState } from "../../../shared/session/session-state.ts";
import { foldState, STATE_VERSION } from "../../../shared/session/state-fold.ts";
import { Database, type Storage } from "../../platform/database.ts";
import { log } from "../../platform/log.ts";
import { SESSION_MIGRATIONS } from "./schema.ts";
import { TranscriptLog, take } from "./transcript-log.ts";

/** A step costs one row, and is the most work that a wake loses when it is cut short. */
const REFOLD_STEP = { events: Number.POSITIVE_INFINITY, length: 4 * MIB };
/** Marks a snapshot that a refold has not yet brought up to the end of the log. */
const UNFINISHED = -STATE_VERSION;

/** The stored fold of the log up to some event, unless another version of the fold made it. */
export function loadSnapshot(db: Database): SessionState | null {
  const query = "SELECT state FROM snapshot WHERE version IN (?, ?)";
  const row = db.one<{ state: string }>(query, STATE_VERSION, UNFINISHED);
  return row ? JSON.parse(row.state) : null;
}

/** Call it inside a transaction. */
export function saveSnapshot(db: Database, state: SessionState, finished = true): void {
  const version = finished ? STATE_VERSION : UNFINISHED;
  db.run("INSERT OR REPLACE INTO snapshot VALUES (0, ?, ?)", version, JSON.stringify(state));
}

/**
 * Rebuilds a snapshot that is outdated or missing, before the object takes any event. It never
 * throws, since that would reset the object: a full store is still read, by a fold in memory, and
 * any other failure comes again when the session is opened, where a caller is told.
 */
export async function refreshSnapshot(storage: Storage): Promise<void> {
  try {
    const db = new Database(storage, SESSION_MIGRATIONS);
    if (db.open()) await refold(db);
  } catch (error) {
    log("warn", "snapshot_not_refreshed", { reason: messageOf(error) });
  }
}

/** The platform resets an object at its time limits. The next wake goes on from the last step. */
async function refold(db: Database): Promise<void> {
  if (db.one("SELECT 1 FROM snapshot WHERE version = ?", STATE_VERSION)) return;
  const rows = new TranscriptLog(db);
  for (let state = loadSnapshot(db); ; ) {
    const { lines, has_more } = take(rows.after(state?.head ?? -1), REFOLD_STEP);
    const next = lines.reduce((before, line) => foldState(before, JSON.parse(line)), state);
    if (!next) return;
    db.write(() => saveSnapshot(db, next, !has_more));
    if (!has_more) return;
    // Writes with no `await` between them commit together, so a reset would undo them all.
    await db.durable();
    state = next;
  }
}
